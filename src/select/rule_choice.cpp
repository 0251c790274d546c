#include "select/rule_choice.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/fail.hpp"
#include "metrics/intervals.hpp"
#include "model/traits.hpp"
#include "select/fold_scores.hpp"
#include "select/held_out.hpp"
#include "text/messages.hpp"

namespace hingewood::select {
namespace {

/// A threshold between two scores, and what it gives.
struct Cut {
  double threshold;
  double recall;
  double precision;
  double called;  ///< The rows that it calls positive.
  double cost;    ///< Of its mistakes, in rows of mean weight.
};

/// From the one that calls no row positive, if there is one, to that which calls all.
std::vector<Cut> cuts_of(const Truth& truth, const Predictions& predictions) {
  const metrics::RowWeights weights = metrics::normalised(truth.weights, truth.rows());
  std::vector<double> scores(truth.rows());
  metrics::WeightSum all;
  for (std::size_t row = 0; row < scores.size(); ++row) {
    scores[row] = model::threshold_score(predictions, row, truth.positive);
    all.add(weights[row]);
  }
  const auto curve = threshold_curve(truth.classes, scores, truth.positive, truth.weights);
  if (curve.empty())
    fail("the rows that were held out are all of one class, so they give no threshold; add rows");
  const bool are_probabilities = !predictions.probabilities.empty();
  const double positives = all.effective_rows() * curve.back().precision;
  const double negatives = all.effective_rows() - positives;
  std::vector<Cut> cuts;
  for (std::size_t index = 0; index < curve.size(); ++index) {
    const CurvePoint& point = curve[index];
    double above = point.threshold;
    if (index == 0) above = are_probabilities ? 1 : curve[1].threshold + 1;
    double threshold = are_probabilities ? 0 : above;
    if (index + 1 < curve.size()) {
      const double below = curve[index + 1].threshold;
      if (below >= above) continue;
      threshold = std::max(std::midpoint(above, below), std::nextafter(below, above));
    }
    const double false_calls = point.false_positive_rate * negatives;
    cuts.push_back({threshold, point.recall, point.precision,
                    (point.recall * positives) + false_calls,
                    ((1 - point.recall) * positives * truth.cost_of(truth.positive)) +
                        (false_calls * truth.cost_of(1 - truth.positive))});
  }
  return cuts;
}

bool has_recall(const Cut& cut, const RuleOptions& options) {
  return cut.recall >= options.min_recall.value_or(0) - 1e-12;
}

/// A precision among very few rows is luck.
bool shows_precision(const Cut& cut, const Cut& last) {
  return cut.called >= std::min(10.0, last.called * last.precision / 2) - 1e-9;
}

std::vector<Cut> feasible_cuts(std::span<const Cut> cuts, const RuleOptions& options) {
  std::vector<Cut> feasible;
  for (const Cut& cut : cuts) {
    const bool has_precision =
        !options.min_precision ||
        (shows_precision(cut, cuts.back()) && cut.precision >= *options.min_precision - 1e-12);
    if (has_recall(cut, options) && has_precision) feasible.push_back(cut);
  }
  return feasible;
}

[[noreturn]] void fail_to_reach(std::span<const Cut> cuts, const RuleOptions& options) {
  Cut best = cuts.back();
  for (const Cut& cut : cuts) {
    if (has_recall(cut, options) && shows_precision(cut, cuts.back()) &&
        cut.precision > best.precision)
      best = cut;
  }
  const auto down = [](double share) { return std::floor((share * 1000) + 1e-9) / 1000; };
  fail(
      "no threshold reaches a precision of {}{} on held-out rows; the highest is {}, at a recall "
      "of "
      "{}. Ask for less, or improve the model",
      options.min_precision.value_or(0),
      options.min_recall ? fmt::format(" with a recall of {}", *options.min_recall) : "",
      down(best.precision), down(best.recall));
}

/// The cost near its least is a flat curve plus a random walk, so the very least is partly luck.
/// This is the median of the cuts, each weighted by how near it comes.
const Cut& cheapest(std::span<const Cut> cuts, const Truth& truth) {
  const double least = std::ranges::min(cuts, {}, &Cut::cost).cost;
  const double step = std::sqrt(truth.cost_of(0)) * std::sqrt(truth.cost_of(1));
  const double noise = 0.2 * std::sqrt(least) * std::sqrt(step);
  std::vector<double> sums;
  sums.reserve(cuts.size());
  for (const Cut& cut : cuts)
    sums.push_back(cut.cost == least ? 1 : std::exp((least - cut.cost) / noise));
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  return cuts[std::ranges::lower_bound(sums, sums.back() / 2) - sums.begin()];
}

const Cut& choose_cut(std::span<const Cut> feasible, const RuleOptions& options,
                      const Truth& truth) {
  if (!options.costs.empty()) return cheapest(feasible, truth);
  if (!options.min_precision) return feasible.front();
  return options.min_recall ? feasible[feasible.size() / 2] : feasible.back();
}

}  // namespace

void check_rule(const Examples& examples, const Params& params) {
  const RuleOptions& rule = examples.rule;
  const bool has_one_target = examples.more_targets.empty() && examples.task != Task::outliers;
  if (is_conformal(params) && !has_one_target)
    fail<ParameterError>("conformal applies to a model of one target; leave it out");
  const std::size_t classes =
      has_one_target && examples.task == Task::classify ? examples.classes.labels.size() : 0;
  if (!rule.costs.empty() && classes == 0)
    fail<ParameterError>("`costs` applies to one target of classes; leave it out");
  model::costs_by_class(rule.costs, examples.classes.labels);
  for (const auto& [name, value] : {std::pair("threshold", rule.threshold),
                                    {"min_recall", rule.min_recall},
                                    {"min_precision", rule.min_precision}}) {
    if (!value) continue;
    if (classes != 2) {
      fail<ParameterError>(
          "`{}` applies to a target with two classes; {}", name,
          classes > 2
              ? fmt::format(
                    "this one has {}, so correct any that are mistyped, or give `costs` instead",
                    text::quote_list(examples.classes.labels))
              : "leave it out");
    }
    if (name == std::string_view("threshold")) continue;
    if (rule.threshold)
      fail<ParameterError>("`{}` chooses the threshold; leave it or `threshold` out", name);
    if (std::isnan(*value) || *value <= 0 || *value > 1)
      fail<ParameterError>("`{}` is {}; it must be above 0 and up to 1", name, *value);
  }
  if (classes > 2 && !rule.costs.empty() && get_param(params, "class_weight") != ParamValue()) {
    fail<ParameterError>(
        "with over two classes, class_weight would bend the probabilities that `costs` weighs; "
        "leave one out");
  }
}

Params with_probabilities(Params params) {
  if (!model::traits_of(params, Task::classify).has_probabilities)
    set_param(params, "probability", true);
  return params;
}

Params params_for_rule(const Examples& examples, const Params& params) {
  const bool weighs = !examples.rule.costs.empty() && examples.classes.labels.size() > 2;
  return weighs ? with_probabilities(params) : params;
}

model::DecisionRule choose_rule(const RuleOptions& options, const Truth& truth,
                                const Predictions& held_out, const Context& context) {
  if (truth.class_count != 2) return {.costs = truth.costs};
  if (options.threshold) return {truth.positive, options.threshold, truth.costs};
  const std::vector<Cut> cuts = cuts_of(truth, held_out);
  const std::vector<Cut> feasible = feasible_cuts(cuts, options);
  if (feasible.empty()) fail_to_reach(cuts, options);
  const Cut& cut = choose_cut(feasible, options, truth);
  if (cut.threshold == cuts.back().threshold) {
    context.warn(fmt::format(
        "the threshold calls every row positive; the highest recall short of that is {:.3g}",
        cuts.size() > 1 ? cuts[cuts.size() - 2].recall : 0));
  }
  return {truth.positive, cut.threshold, truth.costs};
}

void suit_to_leaves(model::DecisionRule& rule, const Model& tree, const Examples& examples,
                    const Context& context) {
  const RuleOptions& options = examples.rule;
  if (!rule.threshold || (!options.min_recall && !options.min_precision)) return;
  const std::vector<Cut> cuts =
      cuts_of(truth_of(examples),
              tree.predict_rows(examples.features, {.probabilities = true}, context.quiet()));
  const std::vector<Cut> feasible = feasible_cuts(cuts, options);
  if (feasible.empty()) fail_to_reach(cuts, options);
  rule.threshold =
      std::clamp(*rule.threshold, feasible.back().threshold, feasible.front().threshold);
}

}  // namespace hingewood::select
