#include "select/blend.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "core/fail.hpp"
#include "metrics/intervals.hpp"
#include "model/blend/blend_parameters.hpp"
#include "model/parts.hpp"
#include "model/train/train.hpp"
#include "select/fold_scores.hpp"
#include "select/held_out.hpp"
#include "select/rule_choice.hpp"

namespace hingewood::select {
namespace {

constexpr std::int64_t trees_in_member = 150;

/// How the members did on some rows: each one's error, or its probability of the true class.
struct Outcomes {
  std::vector<std::vector<double>> by_member;
  metrics::RowWeights weights;
  Metric metric;

  [[nodiscard]] double loss(std::span<const int> percents) const {
    const bool classifies = metric_task(metric) == Task::classify;
    const bool squares = metric == Metric::rmse || metric == Metric::r2;
    double sum = 0;
    for (std::size_t row = 0; row < weights.size(); ++row) {
      if (weights[row] == 0) continue;
      double mean = 0;
      for (std::size_t member = 0; member < percents.size(); ++member)
        mean += percents[member] * by_member[member][row] / 100;
      // A forest can give the true class no chance at all.
      const double own = classifies ? -std::log((mean + 1e-3) / 1.001) : std::abs(mean);
      sum += weights[row] * (squares ? own * own : own);
    }
    return sum;
  }
};

/// Minimises the loss, as a share of the best member's, plus a penalty on the distance from equal
/// weights that fades with the rows. That is convex, so moves between pairs of members find it.
std::vector<double> fit_weights(const Outcomes& outcomes) {
  const std::size_t count = outcomes.by_member.size();
  std::vector<int> best;
  double least = HUGE_VAL;
  for (std::size_t member = 0; member < count; ++member) {
    std::vector<int> alone(count);
    alone[member] = 100;
    if (const double loss = outcomes.loss(alone); best.empty() || loss < least) {
      least = loss;
      best = alone;
    }
  }
  metrics::Moments rows;
  for (const double weight : outcomes.weights) rows.add(0, weight);
  const double penalty = least * std::min(100 / rows.count(), 0.15);
  const auto objective = [&](std::span<const int> percents) {
    double distance = 0;
    for (const int percent : percents)
      distance += std::pow((percent / 100.0) - (1 / static_cast<double>(count)), 2);
    return outcomes.loss(percents) + (penalty * distance);
  };
  least = objective(best);
  for (int step = 32; step >= 1; step /= 2) {
    for (bool has_moved = true; std::exchange(has_moved, false);) {
      for (std::size_t pair = 0; pair < count * count; ++pair) {
        std::vector<int> moved = best;
        moved[pair / count] -= step;
        moved[pair % count] += step;
        if (moved == best || moved[pair / count] < 0) continue;
        if (const double value = objective(moved); value < least) {
          least = value;
          best = moved;
          has_moved = true;
        }
      }
    }
  }
  // So small a part is not worth its time and its bytes, except to order the rows that a forest
  // alone would tie at 0 or 1.
  std::ranges::replace_if(
      best, [](int percent) { return percent < 3; }, metrics::is_ranking(outcomes.metric) ? 2 : 0);
  const double total = std::reduce(best.begin(), best.end());
  std::vector<double> weights(count);
  std::ranges::transform(best, weights.begin(), [&](int percent) { return percent / total; });
  return weights;
}

Params extra_trees(Task task, const Params& seeded) {
  // Half the usual trees are enough to weigh them by.
  Params params = ForestParams{.n_estimators = 50, .bootstrap = false};
  set_param(params, "splitter", "random");
  set_param(params, "max_features", 0.7);
  set_param(params, "random_state", get_param(seeded, "random_state"));
  if (task == Task::classify) set_param(params, "criterion", "entropy");
  return params;
}

Predictions out_of_fold(const Model& tuned, const CvScorer& scorer, const Context& context) {
  const Examples& examples = *scorer.examples;
  const Model whole = examples.task == Task::regress || tuned.has_probabilities()
                          ? tuned
                          : model::fit_examples(examples, with_probabilities(tuned.params()),
                                                {examples.weights}, context);
  return score_out_of_fold(whole.params(), examples, scorer.folds, context, &whole).predictions;
}

/// `predictions` are the members' for the folds' held-out rows, one fold after another.
CvResult score_by_other_folds(const Outcomes& outcomes, std::span<const Predictions> predictions,
                              const CvScorer& scorer) {
  Predictions pooled;
  std::size_t begin = 0;
  for (const Split& fold : scorer.folds) {
    const std::size_t count = fold.held_out.size();
    Outcomes others = outcomes;
    std::fill_n(&others.weights[begin], count, 0.0);
    std::vector<Predictions> own;
    own.reserve(predictions.size());
    for (const Predictions& member : predictions) own.push_back(rows_of(member, begin, count));
    metrics::append(pooled, model::weighted_mean(fit_weights(others), own));
    begin += count;
  }
  if (scorer.examples->has_log_target) {
    for (double& value : pooled.values) value = std::exp(value);
  }
  return scorer.score(pooled);
}

}  // namespace

BlendChoice choose_blend(std::span<const Candidate> candidates, const CvScorer& scorer,
                         const Deadline& deadline, const Context& context) {
  const Examples& examples = *scorer.examples;
  // Trees do not read words, and a constant would only blunt the mean.
  const bool suits_trees = examples.text.size() < examples.features.width();
  std::vector<model::MemberParams> members;
  std::vector<Predictions> predictions;
  for (const auto& [candidate, made] : candidates) {
    if (deadline.has_passed()) break;
    if (!suits_trees && !candidate.trees().empty()) continue;
    members.push_back({1, candidate.params()});
    const bool is_made = !made.values.empty() || !made.probabilities.empty();
    predictions.push_back(is_made ? made : out_of_fold(candidate, scorer, context));
  }
  if (suits_trees && !members.empty() && !deadline.has_passed()) {
    members.push_back({1, extra_trees(examples.task, members.front().params)});
    predictions.push_back(
        score_out_of_fold(members.back().params, examples, scorer.folds, context).predictions);
  }
  if (members.size() < 2 && deadline.has_passed()) fail("time_limit left no time for its members");
  if (members.size() < 2) fail("fewer than two models suit these columns");

  std::vector<std::size_t> rows;
  for (const Split& fold : scorer.folds)
    rows.insert(rows.end(), fold.held_out.begin(), fold.held_out.end());
  const Truth truth = truth_of(examples).take(rows);
  const std::vector<double> values = model::learnt_values(examples);
  Outcomes outcomes = {{}, metrics::normalised(truth.weights, rows.size()), scorer.metric};
  for (Predictions& own : predictions) {
    std::vector<double>& results = outcomes.by_member.emplace_back(rows.size());
    for (std::size_t place = 0; place < rows.size(); ++place) {
      if (examples.has_log_target) own.values[place] = std::log(own.values[place]);
      results[place] = examples.task == Task::regress
                           ? own.values[place] - values[rows[place]]
                           : own.probabilities[(place * truth.class_count) + truth.classes[place]];
    }
  }
  const CvResult result = score_by_other_folds(outcomes, predictions, scorer);
  if (!result.error.empty()) throw Error(result.error);

  const std::vector<double> weights = fit_weights(outcomes);
  for (std::size_t index = 0; index < members.size(); ++index) {
    members[index].weight = std::round(100 * weights[index]) / 100;
    if (auto* forest = std::get_if<ForestParams>(&members[index].params))
      forest->n_estimators = trees_in_member;
  }
  const ParamValue seed = get_param(members.front().params, "random_state");
  std::erase_if(members, [](const model::MemberParams& member) { return member.weight == 0; });
  std::ranges::stable_sort(members, std::greater(), &model::MemberParams::weight);
  return {{.members = model::members_text(members), .random_state = std::get<std::int64_t>(seed)},
          result};
}

}  // namespace hingewood::select
