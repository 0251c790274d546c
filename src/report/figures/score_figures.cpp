// How well the model does on the scored rows.

#include <algorithm>
#include <cmath>

#include "metrics/scores.hpp"
#include "report/figures/figures.hpp"

namespace hingewood::reporting {
namespace {

std::string weight_text(double weight, bool with_commas) {
  if (weight != std::floor(weight) || weight >= 1e9) return number_text(weight, 3);
  const auto count = static_cast<std::size_t>(weight);
  return with_commas ? count_text(count) : std::to_string(count);
}

void add_confusion(const ReportData& data, Report& out) {
  constexpr std::size_t most_classes = 30;
  const std::vector<double> sizes = data.class_sizes();
  const auto shown = data.weakest_classes(sizes.size(), most_classes);

  HeatMap map = {"Predicted class", "True class"};
  for (const std::int32_t label : shown) {
    std::vector<double> counts(sizes.size());
    for (std::size_t row = 0; row < data.truth.classes.size(); ++row) {
      if (data.truth.classes[row] == label)
        counts[data.predictions.classes[row]] += data.truth.weights[row];
    }
    map.rows.push_back(data.labels[label]);
    for (const std::int32_t predicted : shown) {
      map.shares.push_back(counts[predicted] / sizes[label]);
      map.texts.push_back(weight_text(counts[predicted], shown.size() <= 6));
    }
  }
  map.columns = map.rows;
  Svg svg;
  const double bottom = svg.shade_legend(map.draw(svg), "Share of the true class", "0%", "100%");
  std::string caption =
      "Rows by their true and their predicted class. Those on the diagonal are right.";
  if (shown.size() < sizes.size())
    caption +=
        fmt::format(" Only the {} weakest of {} classes are shown.", shown.size(), sizes.size());
  add_figure(out, "confusion", "Confusion matrix", caption, svg, bottom);
}

void add_threshold_curve(const ReportData& data, bool is_roc, Report& out) {
  const Notation percent = {.unit = "%"};
  const Plot plot(make_axis(is_roc ? "False positive rate" : "Recall", -0.01, 1.01, percent),
                  make_axis(is_roc ? "True positive rate" : "Precision", -0.01, 1.01, percent));
  Svg svg;
  const double bottom = plot.draw_axes(svg);
  const Truth& truth = data.truth;
  const bool is_binary = truth.class_count == 2;
  std::vector<Key> keys;
  double share = 0;
  const auto drawn = is_binary ? std::vector{truth.positive}
                               : data.weakest_classes(truth.class_count, colour_count);
  for (std::size_t place = 0; place < drawn.size(); ++place) {
    const std::int32_t label = drawn[place];
    const std::vector<double> scores = metrics::ranks_of(data.predictions, label);
    const auto area =
        (is_roc ? auroc : average_precision)(truth.classes, scores, label, truth.weights);
    if (!area) continue;
    std::vector<Point> points;
    for (const CurvePoint& point : threshold_curve(truth.classes, scores, label, truth.weights)) {
      share = point.precision;  // The last point takes every row.
      if (!is_roc && std::isinf(point.threshold)) continue;
      // Precision steps, as average precision counts it.
      if (!is_roc)
        points.push_back({points.empty() ? plot.x(0) : points.back().x, plot.y(point.precision)});
      points.push_back(is_roc ? plot.at(point.false_positive_rate, point.recall)
                              : plot.at(point.recall, point.precision));
    }
    const std::string_view paint = colour(place);
    // Earlier curves are wider, so that they show where later ones lie on them.
    const auto later = static_cast<double>(drawn.size() - 1 - place);
    svg.curve(thinned(points),
              {paint, is_binary ? 2 : 1.5 + (3 * later / static_cast<double>(drawn.size()))});
    keys.push_back({fmt::format("{} ({:.3f})", shortened(data.labels[label], 120), *area),
                    Symbol::line, paint});
  }
  if (keys.empty()) return;
  if (is_roc || is_binary) {
    svg.line(plot.at(0, is_roc ? 0 : share), plot.at(1, is_roc ? 1 : share), {muted, 1, true});
    keys.push_back({"guessing", Symbol::dashes, muted});
  }
  std::string caption =
      is_roc ? "The share of a class that is found, against the share of other rows that are taken "
               "for it, as the threshold falls. In brackets is the area under the curve."
             : "The share of the rows taken for a class that belong to it, against the share of "
               "the class that is found. In brackets is the average precision.";
  if (data.model->labels().size() > colour_count) caption += " Only the weakest classes are shown.";
  add_figure(out, is_roc ? "roc" : "precision_recall",
             is_roc ? "ROC curve" : "Precision and recall", caption, svg, svg.legend(bottom, keys));
}

void add_errors(const ReportData& data, bool as_residuals, Report& out) {
  std::vector<double> across;
  std::vector<double> up;
  for (const std::size_t row : data.sample(1500)) {
    across.push_back(data.predictions.values[row]);
    up.push_back(data.truth.values[row] - (as_residuals ? across.back() : 0));
  }
  std::vector<double> span = up;
  span.push_back(as_residuals ? 0 : up.front());
  if (!as_residuals) span.insert(span.end(), across.begin(), across.end());
  const Notation& notation = data.schema().target_notation;
  const std::string target = data.schema().target.empty() ? "value" : data.schema().target;
  const Plot plot(axis_around("Predicted " + target, as_residuals ? across : span, notation),
                  as_residuals ? axis_around("True minus predicted", span, {.unit = notation.unit})
                               : axis_around("True " + target, span, notation));
  Svg svg;
  const double bottom = plot.draw_axes(svg);
  for (std::size_t row = 0; row < up.size(); ++row)
    svg.symbol(plot.at(across[row], up[row]), Symbol::marker, blue, 0, up.size() > 400 ? 1.4 : 2.4);
  svg.line(plot.at(plot.x_axis.low, as_residuals ? 0 : plot.x_axis.low),
           plot.at(plot.x_axis.high, as_residuals ? 0 : plot.x_axis.high), {ink, 1.2, true});
  add_figure(out, as_residuals ? "residuals" : "predictions",
             as_residuals ? "Residuals" : "True against predicted",
             fmt::format("{} It shows {}.",
                         as_residuals ? "A curve in this cloud is something that the model misses; "
                                        "a funnel means that its errors vary in size."
                                      : "A perfect prediction lies on the dashed line.",
                         count_text(up.size(), "row")),
             svg, bottom);
}

void add_decision_histogram(const ReportData& data, Report& out) {
  constexpr std::size_t bins = 40;
  const std::vector<double>& decisions = data.predictions.decisions;
  const auto [low, high] = std::ranges::minmax(decisions);
  // Zero is the edge of a bin, so that none mixes outliers and inliers.
  const double step = std::max(std::max(high, 0.0) - std::min(low, 0.0), 1e-300) / (bins - 2);
  const double first = std::floor(std::min(low, 0.0) / step);
  std::vector<double> counts(bins);
  for (std::size_t row = 0; row < decisions.size(); ++row) {
    const double bin = std::clamp(std::floor(decisions[row] / step) - first, 0.0, bins - 1.0);
    counts[static_cast<std::size_t>(bin)] += data.truth.weights[row];
  }
  const Plot plot(make_axis("Decision value", first * step, (first + bins) * step),
                  make_axis("Rows", 0, std::max(std::ranges::max(counts) * 1.05, 5.0)), 200);
  Svg svg;
  const double bottom = plot.draw_axes(svg);
  for (std::size_t bin = 0; bin < bins; ++bin) {
    const double start = (first + static_cast<double>(bin)) * step;
    const Point corner = plot.at(start, counts[bin]);
    svg.rectangle({corner.x, corner.y, (plot.box.width / bins) - 0.5, plot.box.bottom() - corner.y},
                  colour(start < 0 ? 0 : 1));
  }
  add_figure(out, "decisions", "Decision values",
             "Rows below zero are outliers, and the further below, the stranger.", svg,
             svg.legend(bottom, data.class_keys(Symbol::patch)));
}

}  // namespace

std::string score_text(Metric metric, double value, const Notation& target) {
  if (!metrics::has_unit(metric)) return metric_text(metric, value);
  if (target.meaning == Meaning::number) return value_text(value, target);
  return number_text(value, 4) + (target.meaning == Meaning::date ? " days" : " hours");
}

void add_class_figure(const ReportData& data, Report& out) {
  if (data.classes.size() <= 2) return;
  const auto shown = std::span(data.classes).first(std::min<std::size_t>(data.classes.size(), 20));
  std::vector<std::string> names(shown.size());
  std::ranges::transform(shown, names.begin(), &ClassScores::label);
  Svg svg;
  const Lanes lanes(svg, names, make_axis("Recall and precision", -0.03, 1.03, {.unit = "%"}, 4),
                    18);
  for (std::size_t lane = 0; lane < shown.size(); ++lane) {
    const Point recall = {lanes.x(shown[lane].recall), lanes.y(lane)};
    const Point precision = {lanes.x(shown[lane].precision), lanes.y(lane)};
    svg.line(recall, precision, {grey});
    svg.symbol(recall, Symbol::marker, blue, 0, 4.5);
    svg.symbol(precision, Symbol::marker, colour(1), 1, 4);
  }
  const std::vector<Key> keys = {{"recall", Symbol::marker, blue},
                                 {"precision", Symbol::marker, colour(1), 1}};
  add_figure(out, "classes", "The classes, weakest first",
             fmt::format("Recall is the share of a class that is found, and precision the share of "
                         "its calls that are "
                         "right. They are in the order of F1, which joins the two.{}",
                         shown.size() < data.classes.size()
                             ? fmt::format(" These are {} of {} classes.", shown.size(),
                                           data.classes.size())
                             : ""),
             svg, svg.legend(lanes.bottom, keys));
}

void add_score_figures(const ReportData& data, Report& out) {
  if (data.task() == Task::outliers && data.model->has_decisions())
    add_decision_histogram(data, out);
  if (!data.truth.classes.empty()) add_confusion(data, out);
  for (const bool first : {true, false}) {
    if (!data.truth.classes.empty()) add_threshold_curve(data, first, out);
    if (!data.truth.values.empty()) add_errors(data, !first, out);
  }
}

}  // namespace hingewood::reporting
