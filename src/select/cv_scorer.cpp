#include "select/cv_scorer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <optional>
#include <utility>

#include "core/deadline.hpp"
#include "core/row_list.hpp"
#include "hingewood/detail/cross_fit.hpp"
#include "metrics/intervals.hpp"
#include "model/train/train.hpp"
#include "model/train/wild_targets.hpp"
#include "select/fold_scores.hpp"
#include "select/held_out.hpp"
#include "select/rule_choice.hpp"

namespace hingewood::select {
namespace {

struct FoldResult {
  bool arrived = false;
  std::string error = {};
  bool converged = true;
  std::optional<FoldScore> score = std::nullopt;
  std::optional<Cutoffs> cutoffs = std::nullopt;
  Predictions held_out = {};  ///< Until the other folds arrive, if a rule needs them all.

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

/// Whether the metric scores labels that the examples' rule gives.
bool follows_rule(const CvScorer& scorer) {
  return !scorer.examples->rule.is_empty() && metrics::scores_labels(scorer.metric);
}

void score_bag(FoldResult& bag, const CvScorer& scorer, Params params, const Context& context) {
  set_param(params, "oob_score", true);
  for (const char* name : {"oob_importances", "conformal", "quantiles"})
    set_param(params, name, false);
  const Examples& examples = *scorer.examples;
  HeldOut out = score_out_of_bag(model::fit_examples(examples, params, {examples.weights}, context),
                                 examples, context);
  if (out.rows.empty()) return;
  const Truth truth = truth_of(examples).take(out.rows);
  if (follows_rule(scorer))
    choose_rule(examples.rule, truth, out.predictions, {}).apply(out.predictions);
  bag.set_score(scorer.metric, truth, out.predictions);
}

/// One rule is chosen on all the folds together, as training will choose it.
void score_by_rule(std::span<FoldResult> results, const CvScorer& scorer, const Truth& truth) {
  std::vector<std::size_t> rows;
  Predictions pooled;
  for (std::size_t fold = 0; fold < results.size(); ++fold) {
    if (!results[fold].arrived || !results[fold].error.empty()) return;
    std::ranges::copy(scorer.folds[fold].held_out, std::back_inserter(rows));
    metrics::append(pooled, results[fold].held_out);
  }
  const model::DecisionRule rule = choose_rule(scorer.examples->rule, truth.take(rows), pooled, {});
  for (std::size_t fold = 0; fold < results.size(); ++fold) {
    Predictions own = std::move(results[fold].held_out);
    rule.apply(own);
    results[fold].set_score(scorer.metric, truth.take(scorer.folds[fold].held_out), own);
  }
}

std::vector<CvResult> score_all_out_of_bag(const CvScorer& scorer,
                                           std::span<const Params> candidates,
                                           const Deadline& deadline, const Context& context) {
  std::vector<CvResult> results(candidates.size());
  for (std::size_t index = 0; index < candidates.size() && !deadline.has_passed(); ++index) {
    FoldResult bag = {.arrived = true};
    try {
      score_bag(bag, scorer, candidates[index], context.quiet());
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
  if (!examples.rule.costs.empty()) return Metric::mean_cost;
  if (examples.classes.labels.size() != 2) return Metric::accuracy;
  const auto has_both = [&](const Split& fold) {
    const auto [low, high] =
        std::ranges::minmax(gather_if_any(examples.classes.codes, fold.held_out));
    return low < high;
  };
  if (2 * std::ranges::count_if(folds, has_both) < std::ssize(folds)) return Metric::accuracy;
  return chooses_threshold(examples.rule) ? Metric::average_precision : Metric::auroc;
}

std::vector<CvResult> CvScorer::score(std::span<const Params> candidates, double time_limit,
                                      const Context& context) const {
  const Deadline deadline(time_limit);
  if (folds.empty()) return score_all_out_of_bag(*this, candidates, deadline, context);

  const bool ranks =
      metrics::is_ranking(metric) || metric == Metric::log_loss || follows_rule(*this);
  const Extras extras = {ranks ? Decisions::per_class : Decisions::none, ranks};
  const Truth truth = truth_of(*examples);
  std::vector scores(candidates.size(), std::vector<FoldResult>(folds.size()));
  const auto receive = [&](const FoldFit& fit) {
    if (!fit.converged && deadline.has_passed()) return;  // Cut short, so not a fair trial.
    FoldResult& fold = scores[fit.candidate][fit.fold];
    fold = {true, fit.error, fit.converged};
    if (!fit.error.empty()) return;
    try {
      if (follows_rule(*this)) {
        fold.held_out = fit.held_out;
        score_by_rule(scores[fit.candidate], *this, truth);
      } else {
        fold.set_score(metric, truth.take(folds[fit.fold].held_out), fit.held_out);
      }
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

Predictions rows_of(const Predictions& all, std::size_t begin, std::size_t count) {
  const std::size_t rows = all.classes.size() + all.values.size();
  Predictions part;
  const auto copy = [&](auto list) {
    const std::size_t width = (all.*list).size() / rows;
    std::ranges::copy(std::span(all.*list).subspan(begin * width, count * width),
                      std::back_inserter(part.*list));
  };
  copy(&Predictions::classes);
  copy(&Predictions::values);
  copy(&Predictions::probabilities);
  return part;
}

CvResult CvScorer::score(const Predictions& pooled) const {
  std::size_t begin = 0;
  const Truth truth = truth_of(*examples);
  std::vector<FoldResult> results(folds.size(), {.arrived = true});
  for (std::size_t fold = 0; fold < folds.size(); ++fold) {
    results[fold].held_out = rows_of(pooled, begin, folds[fold].held_out.size());
    begin += folds[fold].held_out.size();
    if (!follows_rule(*this))
      results[fold].set_score(metric, truth.take(folds[fold].held_out), results[fold].held_out);
  }
  if (follows_rule(*this)) score_by_rule(results, *this, truth);
  return result_of(metric, results);
}

CvResult CvScorer::score(const Params& candidate, const Context& context) const {
  return score({&candidate, 1}, std::numeric_limits<double>::infinity(), context).front();
}

}  // namespace hingewood::select
