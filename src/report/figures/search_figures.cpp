// How the model was chosen: among parameters, counts of trees and kinds of model.

#include <algorithm>
#include <cmath>
#include <limits>

#include "report/figures/figures.hpp"

namespace hingewood::reporting {
namespace {

constexpr double no_score = std::numeric_limits<double>::quiet_NaN();

std::optional<double> number_of(const ParamValue& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<double>(*whole);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  return std::nullopt;
}

/// Three digits, to fit a cell.
std::string short_text(double value) {
  const double size = std::abs(value);
  if (size < 999.5 || size >= 999.5e6) return number_text(value);
  return size < 999.5e3 ? number_text(value / 1e3) + "k" : number_text(value / 1e6) + "M";
}

/// The values that one parameter took: numbers rising, and then the others.
std::vector<ParamValue> values_tried(const Tuning& tuning, std::size_t name) {
  std::vector<ParamValue> values;
  for (const Trial& trial : tuning.trials) {
    if (std::ranges::count(values, trial.values[name]) == 0) values.push_back(trial.values[name]);
  }
  std::ranges::stable_sort(values, {}, [](const ParamValue& value) {
    return number_of(value).value_or(std::numeric_limits<double>::infinity());
  });
  return values;
}

void add_tuning(const Tuning& tuning, const Notation& notation, Report& out) {
  const auto names = largest(tuning.names.size(),
                             [&](std::size_t name) { return values_tried(tuning, name).size(); });
  const auto across = values_tried(tuning, names.size() > 1 ? names[1] : names[0]);
  const auto down = values_tried(tuning, names[0]);
  const std::size_t width = names.size() > 1 ? across.size() : 1;
  const auto spelled = [](const ParamValue& value) {
    return number_of(value) ? short_text(*number_of(value)) : to_text(value);
  };
  HeatMap map = {names.size() > 1 ? tuning.names[names[1]] : "", tuning.names[names[0]]};
  for (const ParamValue& value : down) map.rows.push_back(spelled(value));
  for (std::size_t column = 0; column < width; ++column)
    map.columns.push_back(names.size() > 1 ? spelled(across[column]) : "");

  const double sign = is_loss(tuning.metric) ? -1 : 1;
  std::vector<double> scores(down.size() * width, no_score);
  for (const Trial& trial : tuning.trials) {
    if (!trial.error.empty()) continue;
    auto cell =
        static_cast<std::size_t>(std::ranges::find(down, trial.values[names[0]]) - down.begin()) *
        width;
    if (names.size() > 1)
      cell += static_cast<std::size_t>(std::ranges::find(across, trial.values[names[1]]) -
                                       across.begin());
    scores[cell] = std::fmax(scores[cell], sign * trial.score);
    if (&trial == &tuning.trials[tuning.best]) map.marked = cell;
  }
  std::vector<double> sorted = scores;
  std::erase_if(sorted, [](double score) { return !std::isfinite(score); });
  if (sorted.empty()) return;
  std::ranges::sort(sorted);
  // The worst points would leave no shades for the differences that matter.
  const double quartile = sorted[sorted.size() / 4];
  const double worst = quartile < sorted.back() ? quartile : sorted.front();
  const bool is_share = metric_text(tuning.metric, 0.5).ends_with('%');
  for (const double score : scores) {
    const double share = worst < sorted.back() ? (score - worst) / (sorted.back() - worst) : 1;
    map.shares.push_back(std::isnan(score) ? no_score : std::max(share, 0.06));  // Unlike no score.
    map.texts.push_back(std::isnan(score) ? ""
                                          : (is_share ? fmt::format("{:.1f}", 100 * sign * score)
                                                      : short_text(sign * score)));
  }
  Svg svg;
  const double bottom =
      svg.shade_legend(map.draw(svg), metric_title(tuning.metric),
                       fmt::format("{}{}", score_text(tuning.metric, sign * worst, notation),
                                   worst > sorted.front() ? " or worse" : ""),
                       score_text(tuning.metric, sign * sorted.back(), notation));
  add_figure(
      out, "tuning", "The search for parameters",
      fmt::format("The score of each point {}. Darker is better, the frame is the choice, and an "
                  "empty cell has no score.{}",
                  tuning.folds == 0
                      ? "out of bag"
                      : fmt::format("over {} folds of the training rows", tuning.folds),
                  names.size() > 2 ? " A cell shows the best over the other parameters." : ""),
      svg, bottom);
}

void add_out_of_bag(const ReportData& data, std::span<const OutOfBagStep> curve, Report& out) {
  if (curve.size() < 2) return;
  std::vector<double> errors(curve.size());
  std::ranges::transform(curve, errors.begin(), &OutOfBagStep::error);
  const bool regresses = data.task() == Task::regress;
  const Plot plot(
      make_axis("Trees", 0, std::max(1.03 * static_cast<double>(curve.back().trees), 5.0)),
      axis_around(regresses ? "Out-of-bag RMSE" : "Out-of-bag error", errors,
                  {.unit = regresses ? data.schema().target_notation.unit : "%"}),
      220);
  Svg svg;
  const double bottom = plot.draw_axes(svg);
  std::vector<Point> points;
  points.reserve(curve.size());
  for (const OutOfBagStep& step : curve)
    points.push_back(plot.at(static_cast<double>(step.trees), step.error));
  svg.curve(points, {blue, 2});
  for (const Point& point : points) svg.symbol(point, Symbol::marker, blue);
  add_figure(
      out, "out_of_bag", "Error by number of trees",
      fmt::format("The error when each training row is judged by the trees that did not draw it. "
                  "With all {} it is {}. Once the curve is flat, more trees only cost time.",
                  curve.back().trees,
                  regresses ? score_text(Metric::rmse, errors.back(), data.schema().target_notation)
                            : percent_text(errors.back())),
      svg, bottom);
}

}  // namespace

void add_search_figures(const ReportData& data, Report& out) {
  const Tuning* tuning = tuning_of(*data.model);
  if (tuning != nullptr && !tuning->names.empty())
    add_tuning(*tuning, data.schema().target_notation, out);
  if (const auto& trees = data.summary.trees) add_out_of_bag(data, trees->out_of_bag->curve, out);
}

}  // namespace hingewood::reporting

namespace hingewood {

using namespace reporting;

Figure comparison_figure(const Comparison& comparison, const Notation& notation) {
  const double baseline = comparison.contenders[comparison.winner].held_out.baseline;
  std::vector<const Contender*> fitted;
  std::vector<std::string> names;
  std::vector<double> extent = {baseline};
  for (const Contender& contender : comparison.contenders) {
    if (!contender.model) continue;
    fitted.push_back(&contender);
    names.push_back(summarise(*contender.model).title);
    extent.insert(extent.end(), {interval_of(contender.held_out).low,
                                 interval_of(contender.held_out).high, contender.cross_validated});
  }
  const bool is_share = metric_text(comparison.metric, 0.5).ends_with('%');
  Svg svg;
  const Lanes lanes(svg, names,
                    axis_around(std::string(metric_title(comparison.metric)), extent,
                                {.unit = is_share ? "%" : ""}),
                    40);
  lanes.rule(svg, baseline, {muted, 1, true});
  for (std::size_t lane = 0; lane < fitted.size(); ++lane) {
    const Score& score = fitted[lane]->held_out;
    const std::string label = score_text(comparison.metric, score.value, notation);
    lanes.whisker(svg, lane, interval_of(score).low, interval_of(score).high);
    svg.symbol({lanes.x(score.value), lanes.y(lane)}, Symbol::marker, blue, 0, 4.5);
    svg.symbol({lanes.x(fitted[lane]->cross_validated), lanes.y(lane) + 10}, Symbol::marker,
               colour(1), 1, 3.5);
    svg.text({std::min(lanes.x(score.value), figure_width - 4 - (0.55 * text_width(label))),
              lanes.y(lane) - 12},
             label,
             {.anchor = Anchor::middle,
              .bold = fitted[lane] == &comparison.contenders[comparison.winner]});
  }
  const std::vector<Key> keys = {{"held out", Symbol::marker, blue},
                                 {"cross-validated", Symbol::marker, colour(1), 1},
                                 {"baseline", Symbol::dashes, muted}};
  return make_figure(
      "comparison", "The contenders",
      "Each kind of model after tuning, with a 95% interval on its held-out score. The "
      "winner, in bold, was chosen by cross-validation alone.",
      svg, svg.legend(lanes.bottom, keys));
}

}  // namespace hingewood
