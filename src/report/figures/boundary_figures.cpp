// The model drawn over its own columns: the boundary and the tube.

#include <algorithm>
#include <cmath>
#include <limits>

#include "explain/prepared.hpp"
#include "report/figures/slice.hpp"

namespace hingewood::reporting {
namespace {

constexpr std::size_t most_rings = 120;

/// The two that matter most, with those first that spread over an axis.
std::vector<std::size_t> default_columns(const PlottedRows& plotted) {
  std::array<std::vector<std::size_t>, 3> tiers;
  for (const Importance& column : plotted.data->ranking.columns) {
    const auto cells = sorted_cells(plotted.cells, column.column);
    if (cells.empty() || cells.front() == cells.back()) continue;
    const bool matters = column.mean > 0;
    const bool spreads = !data::is_categorical(plotted.data->schema(), column.column) &&
                         cells[cells.size() / 4] < cells[3 * cells.size() / 4];
    tiers[matters && spreads ? 0 : (matters || spreads ? 1 : 2)].push_back(column.column);
    if (tiers[0].size() == 2) break;
  }
  std::vector<std::size_t> columns;
  for (const auto& tier : tiers) columns.insert(columns.end(), tier.begin(), tier.end());
  columns.resize(std::min<std::size_t>(columns.size(), 2));
  return columns;
}

std::optional<Point> point_of(const Plot& plot, const Axes& axes, const auto& cell,
                              std::size_t row) {
  const double across = axes[0].place(cell(axes[0].column), row);
  const double up = axes[1].place(cell(axes[1].column), row);
  if (std::isnan(across) || std::isnan(up)) return std::nullopt;
  return plot.at(across, up);
}

/// A support vector's cell in a raw column. `owners` has the raw column of each prepared one.
double support_cell(const ReportData& data, std::span<const std::size_t> owners, std::size_t vector,
                    std::size_t column) {
  const auto first = std::ranges::lower_bound(owners, column) - owners.begin();
  const bool has_categories = data::is_categorical(data.schema(), column);
  double cell = has_categories ? std::numeric_limits<double>::quiet_NaN() : 0;
  data.kind.expansion->support_vectors.for_each_stored(
      vector, [&](std::size_t index, double value) {
        if (owners[index] == column && value != 0)
          cell = has_categories ? static_cast<double>(index - first) : value;
      });
  if (has_categories) return cell;
  const data::Preparation& steps = data.model->parts().preparation;
  if (!steps.ranks.empty()) return steps.ranks[column].value_of(cell);
  return (cell * (steps.divisors.empty() ? 1 : steps.divisors[column])) +
         (steps.centers.empty() ? 0 : steps.centers[column]);
}

/// Returns a sentence on them.
std::string draw_support(const ReportData& data, const Plot& plot, const Axes& axes, Svg& svg) {
  const KernelSvm& svm = *data.kind.expansion;
  const auto shown = random_subset(svm.support.size(), most_rings, data.seed);
  const std::vector<std::size_t> owners = explaining::raw_columns(data.schema());
  for (const std::size_t vector : shown) {
    const auto cell = [&](std::size_t column) {
      return support_cell(data, owners, vector, column);
    };
    const std::int32_t label = explaining::class_of_support_vector(svm, vector);
    if (const auto point = point_of(plot, axes, cell, svm.support[vector])) {
      svg.symbol(*point, Symbol::ring,
                 data.task() == Task::classify ? colour(data.colour_of(label)) : muted, 0, 2.6);
    }
  }
  return fmt::format(
      " Rings are {}{}, which are training rows.",
      shown.size() < svm.support.size() ? fmt::format("{} of the ", shown.size()) : "the ",
      count_text(svm.support.size(), "support vector"));
}

/// Each drawn row's largest slack, or zeros if the model has no margin.
std::vector<double> largest_slack(const PlottedRows& plotted) {
  const ReportData& data = *plotted.data;
  std::vector<double> largest(plotted.numbers.size());
  if (data.task() != Task::classify || !data.model->has_decisions()) return largest;
  std::vector<std::int32_t> classes;
  classes.reserve(largest.size());
  // A row of an unknown class is crossed, whatever its slack.
  for (const std::size_t row : plotted.numbers)
    classes.push_back(data.truth.classes[row] %
                      static_cast<std::int32_t>(data.model->labels().size()));
  const auto all = slack(*data.model, plotted.table, classes, data.context);
  const std::size_t width = all.size() / largest.size();
  for (std::size_t row = 0; row < largest.size(); ++row)
    largest[row] = std::ranges::max(std::span(all).subspan(row * width, width));
  return largest;
}

/// Returns how many rows have a place in the plot.
std::size_t draw_rows(const PlottedRows& plotted, const Plot& plot, const Axes& axes, Svg& svg) {
  const ReportData& data = *plotted.data;
  const auto slacks = largest_slack(plotted);
  std::vector<std::pair<Point, Symbol>> marks;
  std::size_t count = 0;
  for (std::size_t index = 0; index < plotted.numbers.size(); ++index) {
    const std::size_t row = plotted.numbers[index];
    const auto point =
        point_of(plot, axes, [&](std::size_t column) { return plotted.cell(index, column); }, row);
    if (!point) continue;
    ++count;
    if (data.task() == Task::regress) {
      svg.symbol(*point, Symbol::marker, colour(1), 0, 1.7);
      continue;
    }
    const std::int32_t predicted = data.predictions.classes[row];
    const std::int32_t label = data.truth.classes.empty() ? predicted : data.truth.classes[row];
    svg.symbol(*point, Symbol::marker, colour(data.colour_of(label)), data.colour_of(label));
    // A support vector on the margin misses it by the solver's tolerance.
    if (label != predicted || slacks[index] > 0.01)
      marks.emplace_back(*point, label != predicted ? Symbol::cross : Symbol::dot);
  }
  for (const auto& [point, symbol] : marks) svg.symbol(point, symbol);
  return count;
}

void add_boundary(const PlottedRows& plotted, const Axes& axes, Report& out) {
  const ReportData& data = *plotted.data;
  const Model& model = *data.model;
  const std::size_t affordable = std::min(
      data.affordable_rows(), 100'000'000 / (data.schema().width + (10 * model.reports().size())));
  const auto finest = data.kind.has_steps ? 160.0 : 90.0;
  const auto side = static_cast<std::size_t>(
      std::clamp(std::sqrt(static_cast<double>(affordable)), 16.0, finest));
  const Surface surface(model, data, plotted.typical, axes, side);
  const bool regresses = data.task() == Task::regress;
  const bool has_margins = data.task() == Task::classify && model.has_decisions();
  Interval range;
  if (regresses)
    range = {std::ranges::min(surface.grid.values), std::ranges::max(surface.grid.values)};

  const Plot plot(axes[0].axis, axes[1].axis, 290);
  Svg svg;
  std::vector<std::size_t> colours(model.labels().size());
  for (std::int32_t label = 0; label < std::ssize(colours); ++label)
    colours[label] = data.colour_of(label);
  surface.draw(colours, svg, plot.box, has_margins, range);
  double bottom = plot.draw_axes(svg, false);
  const KernelSvm* svm = data.kind.expansion;
  const bool has_rings = svm != nullptr && !svm->has_landmarks && !regresses;
  const std::string rings = has_rings ? draw_support(data, plot, axes, svg) : "";
  const std::size_t count = draw_rows(plotted, plot, axes, svg);
  const std::string held = plotted.held_text(std::array{axes[0].column, axes[1].column});
  std::string caption =
      fmt::format("The shade is what the model predicts, and the points are {}.{}{}",
                  count_text(count, "row"), rings, held);
  if (regresses) {
    const Notation& notation = data.schema().target_notation;
    bottom =
        svg.shade_legend(bottom, "Predicted " + data.schema().target,
                         value_text(range.low, notation, 3), value_text(range.high, notation, 3));
    add_figure(out, "boundary", "The prediction over two columns", caption, svg, bottom);
    return;
  }
  if (!held.empty())
    caption +=
        " A row is judged by all its columns, so it can be right and yet lie on another shade.";
  if (model.labels().size() > colour_count) {
    caption += " The rarer classes have no shade.";
  } else if (data.kind.counts_votes && !model.has_probabilities()) {
    caption += " Where there is no shade, no class beats all the others.";
  }
  std::vector<Key> keys;
  keys.push_back({data.task() == Task::classify ? "boundary" : "frontier", Symbol::line});
  if (has_margins) keys.push_back({"margin", Symbol::dashes, muted});
  if (has_rings) keys.push_back({"support vector", Symbol::ring, muted});
  if (has_margins) keys.push_back({"inside the margin", Symbol::dot});
  if (!data.truth.classes.empty()) keys.push_back({"misclassified", Symbol::cross});
  bottom = svg.legend(svg.legend(bottom, data.class_keys(Symbol::marker)), keys);
  add_figure(out, "boundary",
             data.task() == Task::outliers ? "The frontier" : "The decision boundary", caption, svg,
             bottom);
}

void add_tube(const PlottedRows& plotted, const ColumnAxis& across, Report& out) {
  const ReportData& data = *plotted.data;
  constexpr std::size_t steps = 200;
  std::vector<double> places;
  places.reserve(steps + plotted.numbers.size());
  for (std::size_t step = 0; step < steps; ++step)
    places.push_back(across.axis.at(static_cast<double>(step) / (steps - 1)));
  std::vector<std::size_t> rows;
  for (std::size_t index = 0; index < plotted.numbers.size(); ++index) {
    const double place = across.place(plotted.cell(index, across.column), plotted.numbers[index]);
    if (std::isnan(place)) continue;
    places.push_back(place);
    rows.push_back(plotted.numbers[index]);
  }
  std::vector<double> cells(places.size());
  std::ranges::transform(places, cells.begin(), [&](double place) { return across.cell(place); });
  std::vector<double> heights =
      predict_slice(*data.model, plotted.typical, {&across.column, 1}, cells, data.context).values;
  const auto error = [&](std::size_t index) {
    return data.truth.values[rows[index]] - data.predictions.values[rows[index]];
  };
  for (std::size_t index = 0; index < rows.size(); ++index) heights[steps + index] += error(index);
  const double epsilon = data.model->has_log_target() ? 0 : data.summary.epsilon.value_or(0);
  std::vector<double> extent = heights;
  for (std::size_t step = 0; step < steps; ++step)
    extent.insert(extent.end(), {heights[step] - epsilon, heights[step] + epsilon});

  const Notation& notation = data.schema().target_notation;
  const std::string held = plotted.held_text({&across.column, 1});
  const Plot plot(across.axis, axis_around(held.empty() ? data.target_name()
                                                        : "Prediction on the slice, plus error",
                                           extent, notation));
  Svg svg;
  const double bottom = plot.draw_axes(svg);
  const auto along = [&](double offset) {
    std::vector<Point> points(steps);
    for (std::size_t step = 0; step < steps; ++step)
      points[step] = plot.at(places[step], heights[step] + offset);
    return points;
  };
  std::vector<Key> keys = {{"prediction", Symbol::line}};
  const bool has_tube = epsilon > 0;
  if (has_tube) {
    std::vector<Point> rim = along(epsilon);
    const std::vector<Point> lower = along(-epsilon);
    svg.curve(rim, {muted, 1, true});
    svg.curve(lower, {muted, 1, true});
    rim.insert(rim.end(), lower.rbegin(), lower.rend());
    svg.area(path_through(rim), blue, 0.14);
    keys.insert(keys.end(),
                {{"± " + score_text(Metric::mae, epsilon, notation), Symbol::dashes, muted},
                 {"inside", Symbol::marker, blue},
                 {"outside", Symbol::marker, colour(1), 1}});
  }
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const std::size_t style = has_tube && std::abs(error(index)) > epsilon ? 1 : 0;
    svg.symbol(plot.at(places[steps + index], heights[steps + index]), Symbol::marker,
               colour(style), style, 2.2);
  }
  svg.curve(along(0), {ink, 1.6});
  add_figure(
      out, "tube", has_tube ? "The epsilon tube" : "The fit along one column",
      fmt::format(
          "{}The points are {}{}.{}",
          has_tube ? "Errors within epsilon of the prediction cost nothing in training. " : "",
          count_text(rows.size(), "row"),
          held.empty() ? ""
                       : ", each as far from the curve as its own prediction is wrong, so their "
                         "heights are not their true values",
          held),
      svg, svg.legend(bottom, keys));
}

}  // namespace

void add_boundary_figures(const ReportData& data, std::optional<std::array<std::size_t, 2>> columns,
                          Report& out) {
  const PlottedRows plotted(data);
  const auto chosen =
      columns ? std::vector(columns->begin(), columns->end()) : default_columns(plotted);
  if (chosen.empty()) return;
  const ColumnAxis first(data, plotted.cells, chosen[0]);
  if (data.task() == Task::regress && (!data.kind.has_steps || chosen.size() == 1))
    add_tube(plotted, first, out);
  if (chosen.size() == 1) return;
  const std::array axes = {first, ColumnAxis(data, plotted.cells, chosen[1])};
  add_boundary(plotted, axes, out);
  add_c_and_gamma(plotted, axes, out);
}

}  // namespace hingewood::reporting
