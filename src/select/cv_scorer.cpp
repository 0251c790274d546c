#include "select/cv_scorer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "core/deadline.hpp"
#include "core/row_list.hpp"
#include "hingewood/detail/cross_fit.hpp"
#include "hingewood/tree_model.hpp"
#include "metrics/intervals.hpp"
#include "model/train/wild_targets.hpp"
#include "select/fold_scores.hpp"

namespace hingewood::select {
namespace {

struct FoldResult {
  bool arrived = false;
  std::string error = {};
  bool converged = true;
  std::optional<FoldScore> score = std::nullopt;
  std::optional<Cutoffs> cutoffs = std::nullopt;

  void set_score(Metric metric, const Truth& truth, const Predictions& predictions) {
    score = score_fold(metric, truth, predictions, {});
    if (score && !metrics::scores_labels(metric)) cutoffs = cutoffs_of(truth, predictions);
  }
};

double noise_of(std::span<const FoldScore> folds) {
  const double heaviest = std::ranges::max(folds, {}, &FoldScore::weight).weight;
  metrics::Moments leads;
  double half_width = 0;
  double total = 0;
  for (const auto& [score, weight] : folds) {
    const Interval interval = score.interval.value_or(Interval());
    leads.add(score.value - score.baseline, weight / heaviest);
    half_width = std::hypot(half_width, weight / heaviest * (interval.high - interval.low) / 2);
    total += weight / heaviest;
  }
  // Hard rows raise an error and its baseline together, which only their difference shows.
  if (folds.size() > 1 && metric_task(folds.front().score.metric) == Task::regress)
    return leads.standard_error();
  return half_width / metrics::normal_95 / total;
}

CvResult result_of(Metric metric, std::span<const FoldResult> folds) {
  CvResult result = {.finished = true};
  std::vector<FoldScore> scores;
  for (const FoldResult& fold : folds) {
    if (!fold.error.empty()) return {.finished = true, .error = fold.error};
    if (!fold.arrived) return {};
    result.converged = result.converged && fold.converged;
    if (fold.score) scores.push_back(*fold.score);
    if (fold.cutoffs) result.cutoffs.push_back(*fold.cutoffs);
  }
  if (scores.empty()) {
    result.error = fmt::format(
        "the held-out rows are too few or too alike to give {}; use fewer folds or another metric",
        metric_name(metric));
    return result;
  }
  result.score = mean_of_folds(scores);
  result.noise = noise_of(scores);
  if (!std::isfinite(result.score.value) || !std::isfinite(result.score.spread))
    result.error = "its score is not finite; scale the target down";
  return result;
}

void score_out_of_bag(FoldResult& bag, const CvScorer& scorer, Params params,
                      const Context& context) {
  set_param(params, "oob_score", true);
  set_param(params, "oob_importances", false);
  const Examples& examples = *scorer.examples;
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
  bag.set_score(scorer.metric, truth_of(examples).take(rows), predictions);
}

std::vector<CvResult> score_all_out_of_bag(const CvScorer& scorer,
                                           std::span<const Params> candidates,
                                           const Deadline& deadline, const Context& context) {
  std::vector<CvResult> results(candidates.size());
  for (std::size_t index = 0; index < candidates.size() && !deadline.has_passed(); ++index) {
    FoldResult bag = {.arrived = true};
    try {
      score_out_of_bag(bag, scorer, candidates[index], context.quiet());
    } catch (const Error& error) {
      context.throw_if_cancelled();
      bag.error = error.what();
    }
    results[index] = result_of(scorer.metric, {&bag, 1});
    if (context.on_progress)
      context.on_progress(static_cast<double>(index + 1) / static_cast<double>(candidates.size()));
  }
  return results;
}

}  // namespace

Metric default_metric(const Examples& examples, std::span<const Split> folds) {
  // One wild target would decide a squared error by itself.
  if (examples.task == Task::regress)
    return model::wild_targets(examples).empty() ? Metric::rmse : Metric::mae;
  if (examples.classes.labels.size() != 2) return Metric::accuracy;
  const auto has_both = [&](const Split& fold) {
    const auto [low, high] =
        std::ranges::minmax(gather_if_any(examples.classes.codes, fold.held_out));
    return low < high;
  };
  return 2 * std::ranges::count_if(folds, has_both) >= std::ssize(folds) ? Metric::auroc
                                                                         : Metric::accuracy;
}

std::vector<CvResult> CvScorer::score(std::span<const Params> candidates, double time_limit,
                                      const Context& context) const {
  const Deadline deadline(time_limit);
  if (folds.empty()) return score_all_out_of_bag(*this, candidates, deadline, context);

  const bool ranks = metrics::is_ranking(metric) || metric == Metric::log_loss;
  const Extras extras = {ranks ? Decisions::per_class : Decisions::none, ranks};
  const Truth truth = truth_of(*examples);
  std::vector scores(candidates.size(), std::vector<FoldResult>(folds.size()));
  const auto receive = [&](const FoldFit& fit) {
    if (!fit.converged && deadline.has_passed()) return;  // Cut short, so not a fair trial.
    FoldResult& fold = scores[fit.candidate][fit.fold];
    fold = {true, fit.error, fit.converged};
    if (!fit.error.empty()) return;
    try {
      fold.set_score(metric, truth.take(folds[fit.fold].held_out), fit.held_out);
    } catch (const Error& error) {
      fold.error = error.what();
    }
  };
  cross_fit(*examples, candidates, folds, {.extras = extras, .time_limit = time_limit}, receive,
            context);
  std::vector<CvResult> results;
  results.reserve(scores.size());
  for (const std::vector<FoldResult>& each : scores) results.push_back(result_of(metric, each));
  return results;
}

CvResult CvScorer::score(const Params& candidate, const Context& context) const {
  return score({&candidate, 1}, std::numeric_limits<double>::infinity(), context).front();
}

}  // namespace hingewood::select
