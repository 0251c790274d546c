// What the threshold trades, and how the intervals hold.

#include <algorithm>
#include <cmath>

#include "model/decision_rule.hpp"
#include "report/figures/figures.hpp"

namespace hingewood::reporting {
namespace {

/// The scored rows under every threshold.
struct Sweep {
  explicit Sweep(const ReportData& data) : threshold(data.model->threshold().value_or(0)) {
    const Truth& truth = data.truth;
    const std::int32_t positive = data.model->positive_class().value_or(1);
    std::vector<double> scores(truth.rows());
    for (std::size_t row = 0; row < scores.size(); ++row)
      scores[row] = model::threshold_score(data.predictions, row, positive);
    curve = threshold_curve(truth.classes, scores, positive, truth.weights);
    const std::string label = shortened(data.labels[positive], 120);
    scores.push_back(threshold);
    axis = data.model->has_probabilities()
               ? make_axis("Threshold on the probability of " + label, -0.01, 1.01, {.unit = "%"})
               : axis_around("Threshold on the decision value for " + label, scores);
  }

  /// A step for each point, since any threshold down to the next score gives the same labels.
  void draw(Svg& svg, const Plot& plot, const auto& value, const Stroke& stroke,
            std::size_t first = 0) const {
    std::vector<Point> points;
    for (std::size_t index = first; index < curve.size(); ++index) {
      const double next = index + 1 < curve.size() ? curve[index + 1].threshold : axis.low;
      for (const double at : {std::min(curve[index].threshold, axis.high), next})
        points.push_back(plot.at(at, value(curve[index])));
    }
    svg.curve(thinned(points), stroke);
  }

  void mark(Svg& svg, const Plot& plot) const {
    svg.line({plot.x(threshold), plot.box.top}, {plot.x(threshold), plot.box.bottom()},
             {ink, 1.2, true});
  }

  double threshold;
  std::vector<CurvePoint> curve;
  Axis axis;
};

void add_precision_and_recall(const Sweep& sweep, Report& out) {
  const Plot plot(sweep.axis, make_axis("Precision and recall", -0.01, 1.01, {.unit = "%"}));
  Svg svg;
  const double bottom = plot.draw_axes(svg);
  sweep.draw(svg, plot, [](const CurvePoint& at) { return at.recall; }, {blue, 2});
  sweep.draw(svg, plot, [](const CurvePoint& at) { return at.precision; }, {vermilion, 2}, 1);
  sweep.mark(svg, plot);
  const std::vector<Key> keys = {{"recall", Symbol::line, blue},
                                 {"precision", Symbol::line, vermilion},
                                 {"the model's threshold", Symbol::dashes, ink}};
  add_figure(out, "threshold", "Precision and recall against the threshold",
             "A lower threshold finds more of the class (recall), and fewer of its calls are right "
             "(precision).",
             svg, svg.legend(bottom, keys));
}

void add_cost(const ReportData& data, const Sweep& sweep, Report& out) {
  const std::int32_t positive = data.model->positive_class().value_or(1);
  const double share = sweep.curve.back().precision;
  const auto cost = [&](const CurvePoint& at) {
    return ((1 - at.recall) * share * data.truth.cost_of(positive)) +
           (at.false_positive_rate * (1 - share) * data.truth.cost_of(1 - positive));
  };
  const auto [least, most] = std::ranges::minmax(sweep.curve, {}, cost);
  const Plot plot(sweep.axis, make_axis("Cost per row", 0, 1.05 * cost(most)));
  Svg svg;
  const double bottom = plot.draw_axes(svg);
  sweep.draw(svg, plot, cost, {blue, 2});
  sweep.mark(svg, plot);
  svg.symbol(plot.at(std::min(least.threshold, sweep.axis.high), cost(least)), Symbol::ring,
             vermilion, 0, 5);
  const std::vector<Key> keys = {{"the model's threshold", Symbol::dashes, ink},
                                 {"the least on these rows", Symbol::ring, vermilion}};
  add_figure(
      out, "cost", "Cost against the threshold",
      fmt::format("The model's threshold costs {} for each row. The best one for these rows, "
                  "which only hindsight can pick, costs {}.",
                  number_text(find_score(data.scores, Metric::mean_cost)->value),
                  number_text(cost(least))),
      svg, svg.legend(bottom, keys));
}

void add_intervals(const ReportData& data, double coverage, Report& out) {
  const Predictions& found = data.predictions;
  std::vector<std::size_t> rows = data.sample(60);
  std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return found.values[row]; });
  std::vector<double> span;
  for (const std::size_t row : rows)
    span.insert(span.end(),
                {found.intervals[2 * row], found.intervals[(2 * row) + 1], data.truth.values[row]});
  const Plot plot({"Rows, by their prediction", -1, static_cast<double>(rows.size())},
                  axis_around(data.schema().target.empty() ? "Value" : data.schema().target, span,
                              data.schema().target_notation));
  Svg svg;
  const double bottom = plot.draw_axes(svg);
  for (std::size_t place = 0; place < rows.size(); ++place) {
    const auto across = static_cast<double>(place);
    const auto own = std::span(span).subspan(3 * place, 3);
    const bool holds = own[0] <= own[2] && own[2] <= own[1];
    svg.line(plot.at(across, own[0]), plot.at(across, own[1]), {grey, 2});
    svg.symbol(plot.at(across, own[2]), holds ? Symbol::marker : Symbol::cross,
               holds ? blue : vermilion, 0, holds ? 2.2 : 3);
  }
  const std::vector<Key> keys = {
      {fmt::format("{:g}% interval", 100 * coverage), Symbol::line, grey},
      {"true value inside", Symbol::marker, blue},
      {"outside", Symbol::cross, vermilion}};
  add_figure(out, "intervals", "Prediction intervals",
             fmt::format("Each line is the range that the model gives for one row. It shows {}.",
                         count_text(rows.size(), "row")),
             svg, svg.legend(bottom, keys));
}

}  // namespace

void add_decision_figures(const ReportData& data, Report& out) {
  if (data.ranges && data.task() == Task::regress) add_intervals(data, data.ranges->wanted, out);
  if (!data.model->threshold()) return;
  const Sweep sweep(data);
  if (sweep.curve.empty()) return;
  if (!data.truth.costs.empty()) add_cost(data, sweep, out);
  add_precision_and_recall(sweep, out);
}

}  // namespace hingewood::reporting
