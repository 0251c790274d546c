// What the columns do: overall, one at a time, and for one row.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/schema.hpp"
#include "explain/cells.hpp"
#include "report/figures.hpp"
#include "report/plot.hpp"

namespace hingewood {
namespace {

using namespace drawing;

void add_importance_bars(const Study& study, Report& out) {
  const Ranking& ranking = study.ranking;
  const auto shown =
      std::span(ranking.columns).first(std::min<std::size_t>(ranking.columns.size(), 15));
  std::vector<std::string> names;
  std::vector<double> extent = {0};
  for (const Importance& column : shown) {
    names.push_back(column.name);
    extent.insert(extent.end(), {column.mean - column.spread, column.mean + column.spread});
  }
  const bool is_share =
      ranking.shuffled ? study.task() != Task::regress : !study.model->trees().empty();
  Svg svg;
  const Lanes lanes(svg, names,
                    axis_around(ranking.measure, extent, {.unit = is_share ? "%" : ""}, 4));
  for (std::size_t lane = 0; lane < shown.size(); ++lane) {
    lanes.bar(svg, lane, 0, shown[lane].mean, colour(4));
    lanes.whisker(svg, lane, shown[lane].mean - shown[lane].spread,
                  shown[lane].mean + shown[lane].spread);
  }
  lanes.rule(svg, 0, {muted});
  const std::string cut = shown.size() < ranking.columns.size()
                              ? fmt::format(" These are the first {} of {}.", shown.size(),
                                            count_text(ranking.columns.size(), "column"))
                              : "";
  add_figure(out, "importance", "What drives the model", ranking.method + cut, svg, lanes.bottom);
}

/// Returns false unless the columns can be the pixels of a square.
bool add_importance_map(const Study& study, Report& out) {
  const std::size_t width = study.schema().width;
  const auto side = static_cast<std::size_t>(std::lround(std::sqrt(static_cast<double>(width))));
  if (side * side != width) return false;
  const std::size_t merged = (side + 63) / 64;  // Large images would make a large page.
  const std::size_t cells = (side + merged - 1) / merged;
  std::vector<double> sums(cells * cells);
  for (const Importance& pixel : study.ranking.columns)
    sums[(pixel.column / side / merged * cells) + (pixel.column % side / merged)] += pixel.mean;
  const double most = std::ranges::max(sums);
  const double edge = static_cast<double>(cells * merged) - 0.5;
  Axis down = make_axis("Pixel row", -0.5, edge, {}, std::min(5.0, edge));
  std::swap(down.low, down.high);
  Plot plot(make_axis("Pixel column", -0.5, edge, {}, std::min(5.0, edge)), down, 300);
  plot.box.width = plot.box.height;
  Svg svg;
  const double size = plot.box.width / static_cast<double>(cells);
  svg.begin_clip(plot.box);
  for (std::size_t cell = 0; cell < sums.size(); ++cell) {
    const std::size_t line = cell / cells;
    svg.rectangle({plot.box.left + (size * static_cast<double>(cell % cells)),
                   plot.box.top + (size * static_cast<double>(line)), size + 1, size + 1},
                  shade(sums[cell] / most));
  }
  svg.end_clip();
  const double bottom =
      svg.shade_legend(plot.draw_axes(svg, false), study.ranking.measure, "0", number_text(most));
  add_figure(
      out, "importance_map", "Where the model looks",
      study.ranking.method + fmt::format(" The columns are drawn as an image of {0} × {0}.", side),
      svg, bottom);
  return true;
}

/// What the model's outputs are called on an axis.
std::string output_title(const Study& study) {
  const Model& model = *study.model;
  if (study.task() == Task::regress)
    return "predicted " + (study.schema().target.empty() ? "value" : study.schema().target);
  if (model.labels().size() == 2)
    return (model.trees().empty() ? "decision value for " : "probability of ") + model.labels()[1];
  return model.trees().empty() ? "score of the class" : "probability";
}

Notation output_notation(const Study& study) {
  if (study.task() == Task::regress) return study.schema().target_notation;
  return {.unit = study.model->trees().empty() ? "" : "%"};
}

/// The outputs to draw. Of two probabilities, one says it all.
std::vector<std::size_t> drawn_outputs(const Study& study, std::size_t count) {
  if (count <= 2) return {count - 1};
  return {study.coloured.begin(), study.coloured.end()};
}

void add_effect(const Study& study, const Effect& effect, std::size_t column,
                std::span<const double> extent, std::string name, const std::string& caption,
                Report& out) {
  const std::size_t count = effect.output_names.size();
  const auto drawn = drawn_outputs(study, count);
  const auto value = [&](std::size_t point, std::size_t output) {
    return effect.values[(point * count) + output];
  };
  const auto look = [&](std::size_t output) {
    return count <= 2 ? 0 : study.colour_of(static_cast<std::int32_t>(output));
  };
  const std::string title = "Mean " + output_title(study);
  Svg svg;
  double bottom = 0;
  if (effect.numbers.empty()) {
    std::vector<std::size_t> order(effect.points.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t point) { return value(point, drawn.front()); });
    std::vector<std::string> names(order.size());
    std::ranges::transform(order, names.begin(),
                           [&](std::size_t point) { return effect.points[point]; });
    const Lanes lanes(svg, names, axis_around(title, extent, output_notation(study), 4));
    for (std::size_t lane = 0; lane < order.size(); ++lane) {
      svg.line({lanes.plot.box.left, lanes.y(lane)}, {lanes.plot.box.right(), lanes.y(lane)},
               {faint});
      for (const std::size_t output : drawn)
        svg.symbol({lanes.x(value(order[lane], output)), lanes.y(lane)}, Symbol::marker,
                   colour(look(output)), look(output), 4.5);
    }
    bottom = lanes.bottom;
  } else {
    Axis across = axis_around(effect.name, effect.numbers, study.notation(column), 4);
    const bool has_missing = effect.points.size() > effect.numbers.size();
    const double apart = across.at(1.22);
    if (has_missing) {
      across.high = across.at(1.3);
      across.ticks.push_back({apart, "missing"});
    }
    const Plot plot(across, axis_around(title, extent, output_notation(study)), 230);
    bottom = plot.draw_axes(svg);
    for (const std::size_t output : drawn) {
      std::vector<Point> points(effect.numbers.size());
      for (std::size_t point = 0; point < points.size(); ++point)
        points[point] = plot.at(effect.numbers[point], value(point, output));
      svg.curve(points, {colour(look(output)), 2});
      if (has_missing) points.push_back(plot.at(apart, value(points.size(), output)));
      for (const Point& point : points)
        svg.symbol(point, Symbol::marker, colour(look(output)), look(output));
    }
  }
  if (count > 2)
    bottom = svg.legend(bottom,
                        std::span<const Key>(study.class_keys(Symbol::marker)).first(drawn.size()));
  add_figure(out, std::move(name), "Effect of " + shortened(effect.name, 280), caption, svg,
             bottom);
}

/// One output of one row, by column.
struct Steps {
  std::string title;
  std::string method;
  double base = 0;
  std::vector<double> values = {};
};

/// Nothing if it would take too long. Large SVMs get fewer background rows and fewer samples.
std::optional<Steps> explain_row(const Study& study, const Table& row, std::int32_t predicted) {
  const Model& model = *study.model;
  ExplainOptions options = {.seed = study.seed};
  std::optional<Table> background;
  if (const KernelSvm* svm = model.kernel_svm(); svm != nullptr) {
    options.decisions = model.labels().size() > 2 ? Decisions::pairwise : Decisions::per_class;
    const std::size_t width = encoded_width(study.schema());
    if (width * model.reports().size() > 50'000'000) return std::nullopt;
    std::size_t affordable =
        400'000'000 / std::max<std::size_t>(svm->support_vectors.rows() * (width + 20), 1);
    if (svm->kernel.kind == Kernel::poly || svm->kernel.kind == Kernel::sigmoid) {
      affordable = study.affordable_rows() /
                   std::max(width, study.schema().width * study.schema().width / 100);
      options.samples = std::min(options.samples, affordable);
      if (affordable < 32) return std::nullopt;
    }
    const auto stored =
        static_cast<std::size_t>(std::get<SvmParams>(model.params()).background_rows);
    if (stored == 0 || (stored > affordable && svm->kernel.kind != Kernel::linear)) {
      options.background =
          &background.emplace(study.sample_table(std::clamp<std::size_t>(affordable, 2, 32)));
    }
  }
  const Explanation explanation = explain(model, row, options, study.context);
  const std::size_t count = explanation.output_names.size();
  Steps steps = {output_title(study), explanation.method};
  std::size_t output = count <= 2 ? count - 1 : static_cast<std::size_t>(predicted);
  double sign = 1;
  if (options.decisions == Decisions::pairwise) {  // The pair with the closest rival.
    const auto decisions = outputs(model, row, Decisions::pairwise, study.context);
    const auto contrasts = model.contrasts();
    const auto lead = [&](std::size_t pair) {
      return contrasts[pair].side(predicted) == 0
                 ? HUGE_VAL
                 : contrasts[pair].side(predicted) * decisions[pair];
    };
    for (std::size_t pair = 0; pair < count; ++pair)
      output = lead(pair) < lead(output) ? pair : output;
    sign = contrasts[output].side(predicted);
    steps.title = fmt::format(
        "decision value for {} against {}", model.labels()[predicted],
        model.labels()[sign > 0 ? contrasts[output].negative : contrasts[output].positive]);
  } else if (count > 2) {
    steps.title =
        (model.trees().empty() ? "score of " : "probability of ") + model.labels()[output];
  }
  steps.base = sign * explanation.base_values[output];
  for (std::size_t cell = output; cell < explanation.values.size(); cell += count)
    steps.values.push_back(sign * explanation.values[cell]);
  return steps;
}

double draw_waterfall(const Study& study, const Steps& steps, const Cells& row, Svg& svg) {
  constexpr std::size_t most_steps = 10;
  std::vector<std::size_t> order(steps.values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t column) { return std::abs(steps.values[column]); });
  const std::size_t own = order.size() <= most_steps ? order.size() : most_steps - 1;
  std::vector<std::string> names = {"Base value"};
  std::vector<double> levels = {steps.base};
  for (const std::size_t column : std::span(order).first(own)) {
    const double cell = row.values[column];
    const std::string name = column_name(study.schema(), column);
    const std::string value = is_categorical(study.schema(), column)
                                  ? row.spell(column, cell)
                                  : value_text(cell, study.notation(column));
    const std::string short_value = shortened(value, std::max(80.0, 160 - text_width(name)));
    names.push_back(shortened(name, 160 - text_width(short_value)) + " = " + short_value);
    levels.push_back(levels.back() + steps.values[column]);
  }
  if (own < order.size()) {
    names.push_back(count_text(order.size() - own, "other column"));
    levels.push_back(std::accumulate(steps.values.begin(), steps.values.end(), steps.base));
  }
  names.emplace_back("This row");
  const auto [low, high] = std::ranges::minmax(levels);
  std::string title = steps.title;
  title.front() = static_cast<char>(title.front() - 'a' + 'A');
  const Notation notation = output_notation(study);
  // The room on the right is for the numbers.
  Axis axis =
      make_axis(title, low - (0.06 * (high - low)), high + (0.4 * (high - low)), notation, 4);
  if (notation.unit == "%" && study.task() == Task::classify)
    std::erase_if(axis.ticks, [](const Tick& tick) { return tick.value > 1.001; });
  const Lanes lanes(svg, names, axis);
  const auto label = [&](std::size_t lane, double level, const std::string& text, bool bold) {
    svg.text(
        {std::min(lanes.x(level) + 6, figure_width - 2 - (1.08 * text_width(text))), lanes.y(lane)},
        text, {.bold = bold});
  };
  for (std::size_t lane = 0; lane < levels.size(); ++lane) {
    svg.line({lanes.x(levels[lane]), lanes.y(lane)}, {lanes.x(levels[lane]), lanes.y(lane + 1)},
             {grey});
    if (lane == 0) continue;
    const double step = levels[lane] - levels[lane - 1];
    lanes.bar(svg, lane, levels[lane - 1], levels[lane], step < 0 ? vermilion : blue);
    const bool is_tiny = std::abs(step) <= 1e-4 * (high - low);
    label(lane, std::max(levels[lane - 1], levels[lane]),
          is_tiny ? "0"
                  : fmt::format("{}{}", step > 0 ? "+" : "",
                                value_text(step, {.unit = notation.unit == "%" ? "%" : ""}, 2)),
          false);
  }
  for (const std::size_t lane : {std::size_t{0}, levels.size()}) {
    const double level = lane == 0 ? levels.front() : levels.back();
    svg.symbol({lanes.x(level), lanes.y(lane)}, Symbol::marker, ink, 3, 3.5);
    label(lane, level, value_text(std::abs(level) < 1e-9 * (high - low) ? 0 : level, notation, 3),
          true);
  }
  return lanes.bottom;
}

}  // namespace

void add_importance_figures(const Study& study, Report& out) {
  if (study.ranking.columns.empty()) return;
  if (study.schema().format != Format::images || !add_importance_map(study, out))
    add_importance_bars(study, out);
}

void add_effect_figures(const Study& study, Report& out) {
  constexpr std::size_t most_effects = 4;
  constexpr std::size_t points = 16;
  const Table rows = study.sample_table(
      std::clamp<std::size_t>(study.affordable_rows() / (most_effects * points), 20, 500));
  std::vector<Effect> effects;
  std::vector<double> extent;
  for (const Importance& column : study.ranking.columns) {
    if (effects.size() == most_effects || (column.mean <= 0 && !effects.empty())) break;
    const Effect& effect = effects.emplace_back(
        partial_dependence(*study.model, rows, column.column, points, study.context));
    const std::size_t count = effect.output_names.size();
    for (const std::size_t output : drawn_outputs(study, count)) {
      for (std::size_t cell = output; cell < effect.values.size(); cell += count)
        extent.push_back(effect.values[cell]);
    }
  }
  const bool counts_votes =
      study.model->kernel_svm() != nullptr && study.model->labels().size() > 2;
  for (std::size_t index = 0; index < effects.size(); ++index) {
    const std::string caption = fmt::format(
        "The mean over {} when this column is set to {} and the others stay as they are.{}{}",
        count_text(rows.rows(), "row"),
        effects[index].numbers.empty() ? "each of its commonest values" : "each marked value",
        index == 0 && effects.size() > 1 ? " All effects share one scale." : "",
        index == 0 && counts_votes
            ? " A class's score is about the number of classes that it beats."
            : "");
    add_effect(study, effects[index], study.ranking.columns[index].column, extent,
               fmt::format("effect_{}", index + 1), caption, out);
  }
}

void add_waterfall(const Study& study, std::size_t row, Report& out) {
  const Table table = study.features.take({&row, 1});
  const Predictions prediction = study.model->predict_rows(table, {}, study.context);
  const auto steps =
      explain_row(study, table, prediction.classes.empty() ? 0 : prediction.classes.front());
  if (!steps) {
    out.notes.emplace_back(
        "The waterfall is left out, since this model is too large to explain quickly; explain "
        "gives its numbers.");
    return;
  }
  Svg svg;
  const double bottom =
      draw_waterfall(study, *steps, Cells(table, study.schema(), study.context), svg);
  const std::string predicted =
      prediction.classes.empty()
          ? value_text(prediction.values.front(), study.schema().target_notation)
          : study.labels[prediction.classes.front()];
  add_figure(out, "waterfall",
             fmt::format("Why row {} is predicted as {}", row, shortened(predicted, 160)),
             fmt::format("How each column moves the output from its usual value to this row's. The "
                         "steps are Shapley values: {}. Rows are counted from 0.",
                         steps->method),
             svg, bottom);
}

}  // namespace hingewood
