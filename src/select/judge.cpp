#include "select/judge.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "core/deadline.hpp"
#include "core/fail.hpp"
#include "hingewood/cross_fit.hpp"
#include "hingewood/tree_model.hpp"
#include "metrics/intervals.hpp"
#include "select/row_scores.hpp"

namespace hingewood {
namespace {

struct FoldResult {
  bool arrived = false;
  std::string error = {};
  bool converged = true;
  std::optional<FoldScore> score = std::nullopt;
  std::optional<Cuts> cuts = std::nullopt;

  void judge(Metric metric, const Truth& truth, const Predictions& predictions) {
    score = score_fold(metric, truth, predictions, {});
    if (score && metric > Metric::f1) cuts = cuts_of(truth, predictions);
  }
};

double noise_of(std::span<const FoldScore> folds) {
  const double heaviest = std::ranges::max(folds, {}, &FoldScore::weight).weight;
  Moments leads;
  double reach = 0;
  double total = 0;
  for (const auto& [score, weight] : folds) {
    const Interval interval = score.interval.value_or(Interval());
    leads.add(score.value - score.baseline, weight / heaviest);
    reach = std::hypot(reach, weight / heaviest * (interval.high - interval.low) / 2);
    total += weight / heaviest;
  }
  // Hard rows raise an error and its baseline together, which only their difference shows.
  if (folds.size() > 1 && metric_task(folds.front().score.metric) == Task::regress)
    return leads.standard_error();
  return reach / normal_95 / total;
}

Outcome outcome_of(Metric metric, std::span<const FoldResult> folds) {
  Outcome outcome = {.finished = true};
  std::vector<FoldScore> scores;
  for (const FoldResult& fold : folds) {
    if (!fold.error.empty()) return {.finished = true, .error = fold.error};
    if (!fold.arrived) return {};
    outcome.converged = outcome.converged && fold.converged;
    if (fold.score) scores.push_back(*fold.score);
    if (fold.cuts) outcome.cuts.push_back(*fold.cuts);
  }
  if (scores.empty()) {
    outcome.error = fmt::format(
        "the held-out rows are too few or too alike to give {}; use fewer folds or another metric",
        metric_name(metric));
    return outcome;
  }
  outcome.score = mean_of_folds(scores);
  outcome.noise = noise_of(scores);
  if (!std::isfinite(outcome.score.value) || !std::isfinite(outcome.score.spread))
    outcome.error = "its score is not finite; scale the target down";
  return outcome;
}

void judge_out_of_bag(FoldResult& bag, const Judge& judge, ForestParams params,
                      const Context& context) {
  params.oob_score = true;
  params.oob_importances = false;
  const Examples& examples = *judge.examples;
  const Model model = train(examples, params, context);
  const std::span<const double> all = out_of_bag_results(model).predictions;
  const std::size_t width = all.size() / examples.features.rows();
  std::vector<std::size_t> rows = rows_with_weight(examples);
  std::erase_if(rows, [&](std::size_t row) { return std::isnan(all[row * width]); });
  if (rows.empty()) return;
  Predictions predictions;
  const bool regresses = examples.task == Task::regress;
  for (const std::size_t row : rows) {
    const auto own = all.subspan(row * width, width);
    std::ranges::copy(
        own, std::back_inserter(regresses ? predictions.values : predictions.probabilities));
    if (!regresses) predictions.classes.push_back(model.class_for(own));
  }
  bag.judge(judge.metric, truth_of(examples).take(rows), predictions);
}

std::vector<Outcome> judge_forests(const Judge& judge, std::span<const Params> candidates,
                                   const Deadline& deadline, const Context& context) {
  std::vector<Outcome> outcomes(candidates.size());
  for (std::size_t index = 0; index < candidates.size() && !deadline.has_passed(); ++index) {
    FoldResult bag = {.arrived = true};
    try {
      judge_out_of_bag(bag, judge, std::get<ForestParams>(candidates[index]), silenced(context));
    } catch (const Error& error) {
      context.throw_if_cancelled();
      bag.error = error.what();
    }
    outcomes[index] = outcome_of(judge.metric, {&bag, 1});
    if (context.on_progress)
      context.on_progress(static_cast<double>(index + 1) / static_cast<double>(candidates.size()));
  }
  return outcomes;
}

}  // namespace

std::vector<Outcome> Judge::score(std::span<const Params> candidates, double time_limit,
                                  const Context& context) const {
  const Deadline deadline(time_limit);
  if (folds.empty()) return judge_forests(*this, candidates, deadline, context);

  const bool ranks = is_ranking(metric) || metric == Metric::log_loss;
  const Extras extras = {ranks ? Decisions::per_class : Decisions::none, ranks};
  const Truth truth = truth_of(*examples);
  std::vector scores(candidates.size(), std::vector<FoldResult>(folds.size()));
  const auto receive = [&](const FoldFit& fit) {
    if (!fit.converged && deadline.has_passed()) return;  // Cut short, so not a fair trial.
    FoldResult& fold = scores[fit.candidate][fit.fold];
    fold = {true, fit.error, fit.converged};
    if (!fit.error.empty()) return;
    try {
      fold.judge(metric, truth.take(folds[fit.fold].held_out), fit.held_out);
    } catch (const Error& error) {
      fold.error = error.what();
    }
  };
  cross_fit(*examples, candidates, folds, {.extras = extras, .time_limit = time_limit}, receive,
            context);
  std::vector<Outcome> outcomes;
  outcomes.reserve(scores.size());
  for (const std::vector<FoldResult>& each : scores) outcomes.push_back(outcome_of(metric, each));
  return outcomes;
}

Outcome Judge::score(const Params& candidate, const Context& context) const {
  return score({&candidate, 1}, std::numeric_limits<double>::infinity(), context).front();
}

}  // namespace hingewood
