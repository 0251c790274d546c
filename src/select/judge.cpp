#include "select/judge.hpp"

#include <cmath>
#include <optional>

#include "core/deadline.hpp"
#include "core/fail.hpp"
#include "core/order_statistics.hpp"
#include "hingewood/cross_fit.hpp"
#include "hingewood/tree_model.hpp"
#include "select/intervals.hpp"
#include "select/row_scores.hpp"

namespace hingewood {
namespace {

struct FoldScore {
  bool arrived = false;
  std::string error = {};
  bool converged = true;
  std::optional<Score> score = std::nullopt;
};

double noise_of(std::span<const Score> scores) {
  Moments leads;
  double reach = 0;
  for (const Score& score : scores) {
    leads.add(score.value - score.baseline);
    if (score.interval) reach = std::hypot(reach, (score.interval->high - score.interval->low) / 2);
  }
  // Hard rows raise an error and its baseline together, which only their difference shows.
  if (scores.size() > 1 && metric_task(scores.front().metric) == Task::regress)
    return leads.standard_error();
  return reach / normal_95 / static_cast<double>(scores.size());
}

Outcome outcome_of(Metric metric, std::span<const FoldScore> folds) {
  Outcome outcome = {.finished = true};
  std::vector<Score> scores;
  for (const FoldScore& fold : folds) {
    if (!fold.error.empty()) return {.finished = true, .error = fold.error};
    if (!fold.arrived) return {};
    outcome.converged = outcome.converged && fold.converged;
    if (fold.score) scores.push_back(*fold.score);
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

std::optional<Score> score_out_of_bag(const Examples& examples, ForestParams params, Metric metric,
                                      const Context& context) {
  params.oob_score = true;
  params.oob_importances = false;
  const Model model = train(examples, params, context);
  const std::vector<double>& all = out_of_bag_results(model).predictions;
  const std::size_t width = all.size() / examples.features.rows();
  std::vector<std::size_t> rows = rows_with_weight(examples);
  std::erase_if(rows, [&](std::size_t row) { return std::isnan(all[row * width]); });
  Predictions predictions;
  if (examples.task == Task::regress) {
    predictions.values = pick(all, rows);
  } else {
    predictions.probabilities = pick(all, rows, width);
    for (const std::size_t row : rows) {
      const auto shares = std::span(all).subspan(row * width, width);
      predictions.classes.push_back(place_of_highest<std::int32_t>(shares));
    }
  }
  return score_rows(metric, examples, rows, predictions, context);
}

std::vector<Outcome> judge_forests(const Judge& judge, std::span<const Params> candidates,
                                   const Deadline& deadline, const Context& context) {
  std::vector<Outcome> outcomes(candidates.size());
  for (std::size_t index = 0; index < candidates.size() && !deadline.has_passed(); ++index) {
    FoldScore bag = {.arrived = true};
    try {
      bag.score = score_out_of_bag(*judge.examples, std::get<ForestParams>(candidates[index]),
                                   judge.metric, silenced(context));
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

  const bool ranks = metric == Metric::auroc || metric == Metric::average_precision;
  const Extras extras = {ranks ? Decisions::per_class : Decisions::none,
                         ranks || metric == Metric::log_loss};
  std::vector scores(candidates.size(), std::vector<FoldScore>(folds.size()));
  const auto receive = [&](const FoldFit& fit) {
    if (!fit.converged && deadline.has_passed()) return;  // Cut short, so not a fair trial.
    FoldScore& fold = scores[fit.candidate][fit.fold];
    fold = {true, fit.error, fit.converged};
    if (!fit.error.empty()) return;
    try {
      fold.score = score_rows(metric, *examples, folds[fit.fold].held_out, fit.held_out, {});
    } catch (const Error& error) {
      fold.error = error.what();
    }
  };
  cross_fit(*examples, candidates, folds, {.extras = extras, .time_limit = time_limit}, receive,
            context);
  std::vector<Outcome> outcomes;
  outcomes.reserve(scores.size());
  for (const std::vector<FoldScore>& each : scores) outcomes.push_back(outcome_of(metric, each));
  return outcomes;
}

}  // namespace hingewood
