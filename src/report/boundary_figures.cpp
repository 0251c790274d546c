// The model drawn over its own columns: the boundary and the tube.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/schema.hpp"
#include "report/figures.hpp"
#include "report/slice.hpp"

namespace hingewood {
namespace {

using namespace drawing;

constexpr std::size_t most_rings = 120;

/// The two that matter most, with those first that spread over an axis.
std::vector<std::size_t> telling_columns(const Scene& scene) {
  std::array<std::vector<std::size_t>, 3> tiers;
  for (const Importance& column : scene.study->ranking.columns) {
    const auto cells = sorted_cells(scene.cells, column.column);
    if (cells.empty() || cells.front() == cells.back()) continue;
    const bool matters = column.mean > 0;
    const bool spreads = !is_categorical(scene.study->schema(), column.column) &&
                         cells[cells.size() / 4] < cells[3 * cells.size() / 4];
    tiers[matters && spreads ? 0 : (matters || spreads ? 1 : 2)].push_back(column.column);
    if (tiers[0].size() == 2) break;
  }
  std::vector<std::size_t> columns;
  for (const auto& tier : tiers) columns.insert(columns.end(), tier.begin(), tier.end());
  columns.resize(std::min<std::size_t>(columns.size(), 2));
  return columns;
}

std::optional<Point> point_of(const Plot& plot, const std::array<Direction, 2>& directions,
                              const auto& cell, std::size_t row) {
  const double across = directions[0].place(cell(directions[0].column), row);
  const double up = directions[1].place(cell(directions[1].column), row);
  if (std::isnan(across) || std::isnan(up)) return std::nullopt;
  return plot.at(across, up);
}

/// Returns a sentence on them.
std::string draw_support(const Study& study, const Plot& plot,
                         const std::array<Direction, 2>& directions, Svg& svg) {
  const KernelSvm& svm = *study.model->kernel_svm();
  const auto shown = sample_of(svm.support.size(), most_rings, study.seed);
  std::vector<std::size_t> ends(svm.support_counts.size());
  std::partial_sum(svm.support_counts.begin(), svm.support_counts.end(), ends.begin());
  for (const std::size_t vector : shown) {
    const auto cell = [&](std::size_t column) {
      return support_cell(*study.model, vector, column);
    };
    const auto label =
        static_cast<std::int32_t>(std::ranges::upper_bound(ends, vector) - ends.begin());
    if (const auto point = point_of(plot, directions, cell, svm.support[vector])) {
      svg.symbol(*point, Symbol::ring,
                 study.task() == Task::classify ? colour(study.colour_of(label)) : muted, 0, 2.6);
    }
  }
  return fmt::format(
      " Rings are {}{}, which are training rows.",
      shown.size() < svm.support.size() ? fmt::format("{} of the ", shown.size()) : "the ",
      count_text(svm.support.size(), "support vector"));
}

/// Each drawn row's largest slack, or zeros if the model has no margin.
std::vector<double> largest_slack(const Scene& scene) {
  const Study& study = *scene.study;
  std::vector<double> largest(scene.numbers.size());
  if (study.task() != Task::classify || !study.model->trees().empty()) return largest;
  std::vector<std::int32_t> classes;
  classes.reserve(largest.size());
  // A row of an unknown class is crossed, whatever its slack.
  for (const std::size_t row : scene.numbers)
    classes.push_back(study.truth.classes[row] %
                      static_cast<std::int32_t>(study.model->labels().size()));
  const auto all = slack(*study.model, scene.table, classes, study.context);
  const std::size_t width = all.size() / largest.size();
  for (std::size_t row = 0; row < largest.size(); ++row)
    largest[row] = std::ranges::max(std::span(all).subspan(row * width, width));
  return largest;
}

/// Returns how many rows have a place in the plot.
std::size_t draw_rows(const Scene& scene, const Plot& plot,
                      const std::array<Direction, 2>& directions, Svg& svg) {
  const Study& study = *scene.study;
  const auto slacks = largest_slack(scene);
  std::vector<std::pair<Point, Symbol>> marks;
  std::size_t count = 0;
  for (std::size_t index = 0; index < scene.numbers.size(); ++index) {
    const std::size_t row = scene.numbers[index];
    const auto point = point_of(
        plot, directions, [&](std::size_t column) { return scene.cell(index, column); }, row);
    if (!point) continue;
    ++count;
    if (study.task() == Task::regress) {
      svg.symbol(*point, Symbol::marker, colour(1), 0, 1.7);
      continue;
    }
    const std::int32_t predicted = study.predictions.classes[row];
    const std::int32_t label = study.truth.classes.empty() ? predicted : study.truth.classes[row];
    svg.symbol(*point, Symbol::marker, colour(study.colour_of(label)), study.colour_of(label));
    // A support vector on the margin misses it by the solver's tolerance.
    if (label != predicted || slacks[index] > 0.01)
      marks.emplace_back(*point, label != predicted ? Symbol::cross : Symbol::dot);
  }
  for (const auto& [point, symbol] : marks) svg.symbol(point, symbol);
  return count;
}

void add_boundary(const Scene& scene, const std::array<Direction, 2>& directions, Report& out) {
  const Study& study = *scene.study;
  const Model& model = *study.model;
  const std::size_t affordable =
      std::min(study.affordable_rows(),
               100'000'000 / (study.schema().width + (10 * model.reports().size())));
  const auto finest = model.trees().empty() ? 90.0 : 160.0;
  const auto side = static_cast<std::size_t>(
      std::clamp(std::sqrt(static_cast<double>(affordable)), 16.0, finest));
  const Surface surface(model, scene.typical, directions, side, study.context);
  const bool regresses = study.task() == Task::regress;
  const bool has_margins = study.task() == Task::classify && model.trees().empty();
  Interval range;
  if (regresses)
    range = {std::ranges::min(surface.grid.values), std::ranges::max(surface.grid.values)};

  const Plot plot(directions[0].axis, directions[1].axis, 290);
  Svg svg;
  std::vector<std::size_t> colours(model.labels().size());
  for (std::int32_t label = 0; label < std::ssize(colours); ++label)
    colours[label] = study.colour_of(label);
  surface.draw(colours, svg, plot.box, has_margins, range);
  double bottom = plot.draw_axes(svg, false);
  const KernelSvm* svm = model.kernel_svm();
  const bool has_rings = svm != nullptr && !svm->has_landmarks && !regresses;
  const std::string rings = has_rings ? draw_support(study, plot, directions, svg) : "";
  const std::size_t count = draw_rows(scene, plot, directions, svg);
  const std::string held =
      held_text(study, scene.typical, std::array{directions[0].column, directions[1].column});
  std::string caption =
      fmt::format("The shade is what the model predicts, and the points are {}.{}{}",
                  count_text(count, "row"), rings, held);
  if (regresses) {
    const Notation& notation = study.schema().target_notation;
    bottom =
        svg.shade_legend(bottom, "Predicted " + study.schema().target,
                         value_text(range.low, notation, 3), value_text(range.high, notation, 3));
    add_figure(out, "boundary", "The prediction over two columns", caption, svg, bottom);
    return;
  }
  if (!held.empty())
    caption +=
        " A row is judged by all its columns, so it can be right and yet lie on another shade.";
  if (model.labels().size() > colour_count) {
    caption += " The rarer classes have no shade.";
  } else if (svm != nullptr && model.labels().size() > 2 && !model.has_probabilities()) {
    caption += " Where there is no shade, no class beats all the others.";
  }
  std::vector<Key> keys = {
      {has_margins || !model.trees().empty() ? "boundary" : "frontier", Symbol::line}};
  if (has_margins) keys.push_back({"margin", Symbol::dashes, std::string(muted)});
  if (has_rings) keys.push_back({"support vector", Symbol::ring, std::string(muted)});
  if (has_margins) keys.push_back({"inside the margin", Symbol::dot});
  if (!study.truth.classes.empty()) keys.push_back({"misclassified", Symbol::cross});
  bottom = svg.legend(svg.legend(bottom, study.class_keys(Symbol::marker)), keys);
  add_figure(out, "boundary",
             study.task() == Task::outliers ? "The frontier" : "The decision boundary", caption,
             svg, bottom);
}

/// Nothing for trees, and for nu-SVR, whose model does not keep the width that it found.
std::optional<double> epsilon_of(const Model& model) {
  if (model.training_rows() == 0) return std::nullopt;  // A LIBSVM file does not give it.
  const Params& params = model.params();
  if (const auto* linear = std::get_if<LinearParams>(&params)) return linear->epsilon;
  const auto* kernel = std::get_if<SvmParams>(&params);
  return kernel == nullptr || kernel->nu ? std::nullopt : std::optional(kernel->epsilon);
}

void add_tube(const Scene& scene, const Direction& direction, Report& out) {
  const Study& study = *scene.study;
  constexpr std::size_t steps = 200;
  std::vector<double> places;
  places.reserve(steps + scene.numbers.size());
  for (std::size_t step = 0; step < steps; ++step)
    places.push_back(direction.axis.at(static_cast<double>(step) / (steps - 1)));
  std::vector<std::size_t> rows;
  for (std::size_t index = 0; index < scene.numbers.size(); ++index) {
    const double place = direction.place(scene.cell(index, direction.column), scene.numbers[index]);
    if (std::isnan(place)) continue;
    places.push_back(place);
    rows.push_back(scene.numbers[index]);
  }
  std::vector<double> cells(places.size());
  std::ranges::transform(places, cells.begin(),
                         [&](double place) { return direction.cell(place); });
  std::vector<double> heights =
      predict_slice(*study.model, scene.typical, {&direction.column, 1}, cells, study.context)
          .values;
  const auto error = [&](std::size_t index) {
    return study.truth.values[rows[index]] - study.predictions.values[rows[index]];
  };
  for (std::size_t index = 0; index < rows.size(); ++index) heights[steps + index] += error(index);
  const std::optional<double> epsilon = epsilon_of(*study.model);
  std::vector<double> extent = heights;
  for (std::size_t step = 0; step < steps; ++step)
    extent.insert(extent.end(),
                  {heights[step] - epsilon.value_or(0), heights[step] + epsilon.value_or(0)});

  const Notation& notation = study.schema().target_notation;
  const Plot plot(direction.axis, axis_around(study.target_name(), extent, notation));
  Svg svg;
  const double bottom = plot.draw_axes(svg);
  const auto along = [&](double offset) {
    std::vector<Point> points(steps);
    for (std::size_t step = 0; step < steps; ++step)
      points[step] = plot.at(places[step], heights[step] + offset);
    return points;
  };
  std::vector<Key> keys = {{"prediction", Symbol::line}};
  const bool has_tube = epsilon.value_or(0) > 0;
  if (has_tube) {
    std::vector<Point> rim = along(*epsilon);
    const std::vector<Point> lower = along(-*epsilon);
    svg.curve(rim, {muted, 1, true});
    svg.curve(lower, {muted, 1, true});
    rim.insert(rim.end(), lower.rbegin(), lower.rend());
    svg.area(path_through(rim), blue, 0.14);
    keys.insert(keys.end(), {{"± " + score_text(Metric::mae, *epsilon, notation), Symbol::dashes,
                              std::string(muted)},
                             {"inside", Symbol::marker, std::string(blue)},
                             {"outside", Symbol::marker, std::string(colour(1)), 1}});
  }
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const std::size_t look = has_tube && std::abs(error(index)) > *epsilon ? 1 : 0;
    svg.symbol(plot.at(places[steps + index], heights[steps + index]), Symbol::marker, colour(look),
               look, 2.2);
  }
  svg.curve(along(0), {ink, 1.6});
  const std::string held = held_text(study, scene.typical, {&direction.column, 1});
  add_figure(
      out, "tube", has_tube ? "The epsilon tube" : "The fit along one column",
      fmt::format(
          "{}The points are {}{}.{}",
          has_tube ? "Errors within epsilon of the prediction cost nothing in training. " : "",
          count_text(rows.size(), "row"),
          held.empty() ? "" : ", each as far from the curve as its own prediction is wrong", held),
      svg, svg.legend(bottom, keys));
}

}  // namespace

void add_boundary_figures(const Study& study, std::optional<std::array<std::size_t, 2>> columns,
                          Report& out) {
  const Scene scene(study);
  const auto chosen =
      columns ? std::vector(columns->begin(), columns->end()) : telling_columns(scene);
  if (chosen.empty()) return;
  const Direction first(study, scene.cells, chosen[0]);
  if (study.task() == Task::regress && (study.model->trees().empty() || chosen.size() == 1))
    add_tube(scene, first, out);
  if (chosen.size() == 1) return;
  const std::array directions = {first, Direction(study, scene.cells, chosen[1])};
  add_boundary(scene, directions, out);
  add_refits(scene, directions, out);
}

}  // namespace hingewood
