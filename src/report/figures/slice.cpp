#include "report/figures/slice.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/random.hpp"
#include "data/schema.hpp"
#include "metrics/scores.hpp"
#include "model/parts.hpp"

namespace hingewood::reporting {
namespace {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

/// How far the decision functions that concern a class are on its side, at the least.
Field least_margin(const Surface& surface, std::int32_t label) {
  const auto contrasts = surface.model->task() == Task::outliers ? std::vector{Contrast()}
                                                                 : surface.model->contrasts();
  Field field = {surface.side, std::vector(surface.side * surface.side, infinity)};
  for (std::size_t function = 0; function < contrasts.size(); ++function) {
    const Contrast& contrast = contrasts[function];
    if (contrast.positive != label && contrast.negative != label) continue;
    for (std::size_t point = 0; point < field.values.size(); ++point) {
      field.values[point] = std::min(
          field.values[point],
          contrast.side(label) * surface.grid.decisions[(point * contrasts.size()) + function]);
    }
  }
  return field;
}

/// Positive where the class is predicted.
Field class_region(const Surface& surface, std::int32_t label) {
  const Predictions& grid = surface.grid;
  const std::size_t classes = surface.model->labels().size();
  const model::DecisionRule& rule = surface.model->parts().rule;
  if (grid.probabilities.empty() && (classes == 2 || surface.kind->counts_votes)) {
    Field margins = least_margin(surface, label);
    for (double& value : margins.values)
      value -= Contrast().side(label) * rule.boundary(/*has_probabilities=*/false);
    return margins;
  }
  const auto cost = [&](std::size_t own) { return rule.costs.empty() ? 1 : rule.costs[own]; };
  const auto& scores = grid.probabilities.empty() ? grid.decisions : grid.probabilities;
  Field field = {surface.side, std::vector(grid.classes.size(), infinity)};
  for (std::size_t point = 0; point < field.values.size(); ++point) {
    double& value = field.values[point];
    const auto own = std::span(scores).subspan(point * classes, classes);
    for (std::size_t other = 0; other < classes; ++other) {
      if (other != static_cast<std::size_t>(label))
        value = std::min(value, (cost(label) * own[label]) - (cost(other) * own[other]));
    }
    if (const auto threshold = surface.model->threshold())
      value = own[label] - (label == surface.model->positive_class() ? *threshold : 1 - *threshold);
    if (surface.kind->has_steps) value = grid.classes[point] == label ? 1 : -1;
  }
  return field;
}

}  // namespace

std::vector<double> sorted_cells(const Cells& rows, std::size_t column) {
  std::vector<double> cells;
  for (std::size_t cell = column; cell < rows.values.size(); cell += rows.schema->width) {
    if (!std::isnan(rows.values[cell])) cells.push_back(rows.values[cell]);
  }
  std::ranges::sort(cells);
  return cells;
}

ColumnAxis::ColumnAxis(const ReportData& data, const Cells& rows, std::size_t index)
    : column(index) {
  const std::vector<double> cells = sorted_cells(rows, column);
  const std::string name = column_name(data.schema(), column);
  if (!data::is_categorical(data.schema(), column)) {
    // A few far values would squeeze the rest into a corner.
    const std::size_t trim = cells.size() / 100;
    const auto middle = std::span(cells).subspan(trim, cells.size() - (2 * trim));
    const bool has_far = trim > 0 && middle.back() > middle.front() &&
                         cells.back() - cells.front() > 1.5 * (middle.back() - middle.front());
    axis = axis_around(name, has_far ? middle : std::span(cells), data.notation(column));
    return;
  }
  categories = explaining::commonest(cells, 8);
  if (categories.empty()) categories.push_back(missing);
  axis = {name, -0.5, static_cast<double>(categories.size()) - 0.5};
  for (const double code : categories)
    axis.ticks.push_back(
        {static_cast<double>(axis.ticks.size()), spell_cell(data.schema(), column, code)});
}

double ColumnAxis::place(double cell, std::size_t row) const {
  if (categories.empty()) return axis.holds(cell) ? cell : missing;
  const auto found = std::ranges::find(categories, cell);
  if (found == categories.end()) return missing;
  return static_cast<double>(found - categories.begin()) +
         (0.7 * (Random(column).branch(row).fraction() - 0.5));
}

double ColumnAxis::cell(double place) const {
  if (categories.empty()) return place;
  return categories[std::min(static_cast<std::size_t>(std::max(place + 0.5, 0.0)),
                             categories.size() - 1)];
}

PlottedRows::PlottedRows(const ReportData& whole)
    : data(&whole),
      numbers(whole.sample(std::clamp<std::size_t>(8'000'000 / whole.schema().width, 10, 400))),
      table(whole.rows.take(numbers)),
      cells(table, whole.schema(), whole.context),
      typical(cells) {
  typical.values = std::vector(whole.schema().width, missing);
  for (std::size_t column = 0; column < typical.values.size(); ++column) {
    const auto sorted = sorted_cells(cells, column);
    if (sorted.empty()) continue;
    typical.values[column] = data::is_categorical(whole.schema(), column)
                                 ? explaining::commonest(sorted, 1).front()
                                 : sorted[sorted.size() / 2];
  }
}

std::string PlottedRows::held_text(std::span<const std::size_t> free) const {
  constexpr std::size_t most_named = 12;
  std::string text;
  std::size_t count = 0;
  for (const Importance& held : data->ranking.columns) {
    if (std::ranges::count(free, held.column) > 0 || ++count > most_named) continue;
    const double cell = typical.values[held.column];
    text += fmt::format("{}{} = {}", count == 1 ? "" : ", ", shortened(held.name, 200),
                        data::is_categorical(data->schema(), held.column)
                            ? shortened(spell_cell(data->schema(), held.column, cell), 200)
                            : value_text(cell, data->notation(held.column)));
  }
  if (count == 0) return "";
  if (count > most_named) text += fmt::format(" and {} more", count_text(count - most_named));
  return fmt::format(
      " This is a slice, with the other columns at their median or commonest value: {}.", text);
}

Predictions predict_slice(const Model& model, const Cells& typical,
                          std::span<const std::size_t> columns, std::span<const double> cells,
                          const Context& context) {
  const Extras extras = {model.has_decisions() ? Decisions::pairwise : Decisions::none,
                         model.has_probabilities()};
  Predictions all;
  Cells batch = typical;
  for (std::size_t next = 0; next < cells.size();) {
    batch.values.clear();
    for (; next < cells.size() && batch.values.size() < std::size_t{1} << 21;
         next += columns.size()) {
      batch.values.insert(batch.values.end(), typical.values.begin(), typical.values.end());
      for (std::size_t index = 0; index < columns.size(); ++index)
        batch.at(batch.rows() - 1, columns[index]) = cells[next + index];
    }
    metrics::append(all, model.predict_rows(batch.table(), extras, context));
  }
  return all;
}

Surface::Surface(const Model& fitted, const ReportData& data, const Cells& typical,
                 const Axes& axes, std::size_t grid_side)
    : model(&fitted), kind(&data.kind), side(grid_side) {
  std::vector<double> cells;
  const auto add = [&](const ColumnAxis& across, std::size_t step) {
    cells.push_back(
        across.cell(across.axis.at(static_cast<double>(step) / static_cast<double>(side - 1))));
  };
  for (std::size_t point = 0; point < side * side; ++point) {
    add(axes[0], point % side);
    add(axes[1], point / side);
  }
  grid = predict_slice(fitted, typical, std::array{axes[0].column, axes[1].column}, cells,
                       data.context);
}

void Surface::draw(std::span<const std::size_t> colours, Svg& svg, const Box& box, bool margins,
                   Interval range) const {
  svg.begin_clip(box);
  if (model->task() == Task::regress) {
    constexpr int bands = 12;
    svg.rectangle(box, shade(0.5 / bands));
    const Field field = {side, grid.values};
    for (int band = 1; band < bands && range.high > range.low; ++band) {
      svg.area(
          contour(field, std::lerp(range.low, range.high, band / static_cast<double>(bands)), box),
          shade((band + 0.5) / bands));
    }
  }
  std::string boundaries;
  for (std::int32_t label = 0; label < std::ssize(colours); ++label) {
    if (colours[label] == colour_count) continue;
    const std::string region = contour(class_region(*this, label), 0, box);
    svg.area(region, colour(colours[label]), 0.17);
    if (label == 1 || model->labels().size() > 2) boundaries += region;
    if (margins) svg.outline(contour(least_margin(*this, label), 1, box), {muted, 1, true});
  }
  svg.outline(boundaries, {ink, box.width > 200 ? 1.4 : 0.9});
  svg.end_clip();
}

}  // namespace hingewood::reporting
