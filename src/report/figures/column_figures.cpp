// What the columns do: overall, and one at a time.

#include <algorithm>
#include <cmath>

#include "core/row_list.hpp"
#include "data/schema.hpp"
#include "report/figures/figures.hpp"

namespace hingewood::reporting {
namespace {

void add_importance_bars(const Ranking& ranking, Report& out) {
  Bars bars = {"What drives the model", ranking.method, ranking.measure, {}, {}, {},
               ranking.is_share};
  for (const Importance& column : ranking.columns) {
    bars.names.push_back(column.name);
    bars.values.push_back(column.mean);
    bars.spreads.push_back(column.spread);
  }
  out.figures.emplace_back(bar_figure(bars)).name = "importance";
}

/// Returns false unless the columns can be the pixels of a square.
bool add_importance_map(const ReportData& data, Report& out) {
  const std::size_t width = data.schema().width;
  const auto side = static_cast<std::size_t>(std::lround(std::sqrt(static_cast<double>(width))));
  if (side * side != width) return false;
  const std::size_t merged = (side + 63) / 64;  // Large images would make a large page.
  const std::size_t cells = (side + merged - 1) / merged;
  std::vector<double> sums(cells * cells);
  for (const Importance& pixel : data.ranking.columns)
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
      svg.shade_legend(plot.draw_axes(svg, false), data.ranking.measure, "0", number_text(most));
  add_figure(
      out, "importance_map", "Where the model looks",
      data.ranking.method + fmt::format(" The columns are drawn as an image of {0} × {0}.", side),
      svg, bottom);
  return true;
}

/// The outputs to draw. Of two probabilities, one says it all.
std::vector<std::size_t> drawn_outputs(const ReportData& data, std::size_t count) {
  if (count <= 2) return {count - 1};
  return {data.coloured.begin(), data.coloured.end()};
}

/// `extent` holds the values that its axis must span.
Figure draw_effect(const Model& model, std::size_t column, const Effect& effect,
                   std::span<const std::size_t> drawn, std::span<const double> extent,
                   const std::string& caption) {
  const std::size_t count = effect.output_names.size();
  const auto value = [&](std::size_t point, std::size_t output) {
    return effect.values[(point * count) + output];
  };
  const auto style = [&](std::size_t output) -> std::size_t {
    return std::ranges::find(drawn, output) - drawn.begin();
  };
  const std::string title = "Mean " + output_title(model);
  Svg svg;
  double bottom = 0;
  if (effect.numbers.empty()) {
    const auto order = largest(effect.points.size(),
                               [&](std::size_t point) { return value(point, drawn.front()); });
    const Lanes lanes(svg, gather_if_any(effect.points, order),
                      axis_around(title, extent, output_notation(model), 4));
    for (std::size_t lane = 0; lane < order.size(); ++lane) {
      svg.line({lanes.plot.box.left, lanes.y(lane)}, {lanes.plot.box.right(), lanes.y(lane)},
               {faint});
      for (const std::size_t output : drawn)
        svg.symbol({lanes.x(value(order[lane], output)), lanes.y(lane)}, Symbol::marker,
                   colour(style(output)), style(output), 4.5);
    }
    bottom = lanes.bottom;
  } else {
    Axis across = axis_around(effect.name, effect.numbers,
                              explaining::notation_of(model.schema(), column), 4);
    const bool has_missing = effect.points.size() > effect.numbers.size();
    const double apart = across.at(1.22);
    if (has_missing) {
      across.high = across.at(1.3);
      across.ticks.push_back({apart, "missing"});
    }
    const Plot plot(across, axis_around(title, extent, output_notation(model)), 230);
    bottom = plot.draw_axes(svg);
    for (const std::size_t output : drawn) {
      std::vector<Point> points(effect.numbers.size());
      for (std::size_t point = 0; point < points.size(); ++point)
        points[point] = plot.at(effect.numbers[point], value(point, output));
      svg.curve(points, {colour(style(output)), 2});
      if (has_missing) points.push_back(plot.at(apart, value(points.size(), output)));
      for (const Point& point : points)
        svg.symbol(point, Symbol::marker, colour(style(output)), style(output));
    }
  }
  std::vector<Key> keys;
  for (const std::size_t output : drawn.first(drawn.size() > 1 ? drawn.size() : 0))
    keys.push_back(
        {effect.output_names[output], Symbol::marker, colour(style(output)), style(output)});
  return make_figure("effect", "Effect of " + shortened(effect.name, 280), caption, svg,
                     svg.legend(bottom, keys));
}

void add_extent(const Effect& effect, std::span<const std::size_t> drawn,
                std::vector<double>& extent) {
  for (const std::size_t output : drawn) {
    for (std::size_t cell = output; cell < effect.values.size(); cell += effect.output_names.size())
      extent.push_back(effect.values[cell]);
  }
}

}  // namespace

void add_importance_figures(const ReportData& data, Report& out) {
  if (data.ranking.columns.empty()) return;
  if (data.schema().format != Format::images || !add_importance_map(data, out))
    add_importance_bars(data.ranking, out);
}

void add_effect_figures(const ReportData& data, Report& out) {
  constexpr std::size_t most_effects = 4;
  constexpr std::size_t points = 16;
  const std::size_t most_rows =
      std::clamp<std::size_t>(data.affordable_rows() / (most_effects * points), 20, 500);
  const Table rows = data.sample_table(most_rows);
  const Weights weights = {.values = gather_if_any(data.truth.weights, data.sample(most_rows))};
  std::vector<Effect> effects;
  std::vector<double> extent;
  for (const Importance& column : data.ranking.columns) {
    if (effects.size() == most_effects || (column.mean <= 0 && !effects.empty())) break;
    if (data::is_text(data.schema(), column.column)) continue;
    const Effect& effect = effects.emplace_back(
        partial_dependence(*data.model, rows, column.column, points, weights, data.context));
    add_extent(effect, drawn_outputs(data, effect.output_names.size()), extent);
  }
  for (std::size_t index = 0; index < effects.size(); ++index) {
    const std::string caption = fmt::format(
        "The mean over {} when this column is set to {} and the others stay as they are.{}{}",
        count_text(rows.rows(), "row"),
        effects[index].numbers.empty() ? "each of its commonest values" : "each marked value",
        index == 0 && effects.size() > 1 ? " All effects share one scale." : "",
        index == 0 && data.kind.counts_votes ? " A class gets a vote for each class that it beats."
                                             : "");
    const Effect& effect = effects[index];
    out.figures.push_back(draw_effect(*data.model, data.ranking.columns[index].column, effect,
                                      drawn_outputs(data, effect.output_names.size()), extent,
                                      caption));
    out.figures.back().name = fmt::format("effect_{}", index + 1);
  }
}

}  // namespace hingewood::reporting

namespace hingewood {

using namespace reporting;

Figure bar_figure(const Bars& bars) {
  const auto shown = std::span(bars.names).first(std::min<std::size_t>(bars.names.size(), 15));
  const auto spread = [&](std::size_t lane) {
    return bars.spreads.empty() ? 0 : bars.spreads.at(lane);
  };
  std::vector<double> extent = {0};
  for (std::size_t lane = 0; lane < shown.size(); ++lane)
    extent.insert(extent.end(),
                  {bars.values.at(lane) - spread(lane), bars.values[lane] + spread(lane)});
  Svg svg;
  const Lanes lanes(svg, shown,
                    axis_around(bars.measure, extent, {.unit = bars.is_share ? "%" : ""}, 4));
  for (std::size_t lane = 0; lane < shown.size(); ++lane) {
    lanes.bar(svg, lane, 0, bars.values[lane], colour(4));
    lanes.whisker(svg, lane, extent[(2 * lane) + 1], extent[(2 * lane) + 2]);
  }
  lanes.rule(svg, 0, {muted});
  const std::string cut = shown.size() < bars.names.size()
                              ? fmt::format(" These are the first {} of {}.", shown.size(),
                                            count_text(bars.names.size()))
                              : "";
  return make_figure("bars", bars.title, bars.caption + cut, svg, lanes.bottom);
}

Figure effect_figure(const Model& model, std::size_t column, const Effect& effect) {
  const std::size_t count = effect.output_names.size();
  const auto range = [&](std::size_t output) {
    std::vector<double> own;
    add_extent(effect, {&output, 1}, own);
    return own.empty() ? 0 : std::ranges::max(own) - std::ranges::min(own);
  };
  std::vector<std::size_t> drawn = largest(count, range, colour_count);
  std::ranges::sort(drawn);
  if (count == 2 && model.targets().empty()) drawn = {1};
  std::vector<double> extent;
  add_extent(effect, drawn, extent);
  return draw_effect(model, column, effect, drawn, extent,
                     "The mean over the rows when this column is set to each value and the others "
                     "stay as they are.");
}

}  // namespace hingewood
