#include "hingewood/cross_validation.hpp"

#include <set>
#include <utility>

#include "core/fail.hpp"
#include "hingewood/detail/cross_fit.hpp"
#include "model/train/training_checks.hpp"
#include "select/fold_scores.hpp"
#include "select/held_out.hpp"

namespace hingewood {
namespace {

void report_fold_problems(std::span<const FoldFit> fits, const Context& context) {
  std::set<std::string_view> given;
  for (const FoldFit& fit : fits) {
    const std::string place = fmt::format("fold {} of {}", fit.fold + 1, fits.size());
    if (!fit.error.empty()) fail("{}: {}", place, fit.error);
    for (const std::string& warning : fit.warnings) {
      if (!given.insert(warning).second) continue;
      context.warn(fmt::format("{}: {}", place, warning),
                   fit.converged ? WarningKind::general : WarningKind::convergence);
    }
  }
}

}  // namespace

CrossValidation cross_validate(const Examples& examples, const Params& params,
                               const FoldOptions& options, const Context& context) {
  model::check_params(params, examples.task, nullptr);
  if (!examples.rule.is_empty() || select::is_conformal(params)) {
    fail<ParameterError>(
        "`costs`, a threshold and `conformal` rest on the folds' own scores; score them on "
        "held-out "
        "rows, with train or compare");
  }
  const std::vector<Split> folds = make_folds(examples, options, context);
  std::vector<FoldFit> fits(folds.size());
  cross_fit(
      examples, {&params, 1}, folds, {.extras = {Decisions::per_class, true}},
      [&](FoldFit fit) { std::swap(fits[fit.fold], fit); }, context);
  report_fold_problems(fits, context);

  const Truth truth = select::truth_of(examples);
  std::vector<std::size_t> rows;
  Predictions pooled;
  for (const FoldFit& fit : fits) {
    rows.insert(rows.end(), folds[fit.fold].held_out.begin(), folds[fit.fold].held_out.end());
    metrics::append(pooled, fit.held_out);
  }
  // The baselines stay those of all the rows: a small fold's own would be flattered.
  Evaluation result =
      metrics::evaluation_of(truth.take(rows), pooled, examples.classes.labels, context);
  result.weight_column = examples.weight_column;
  std::vector<Score> means;
  for (const Score& whole : result.scores) {
    std::vector<select::FoldScore> scores;
    for (const FoldFit& fit : fits) {
      const Truth own = truth.take(folds[fit.fold].held_out);
      if (const auto score = select::score_fold(whole.metric, own, fit.held_out, context))
        scores.push_back(*score);
    }
    if (!scores.empty())
      means.emplace_back(select::mean_of_folds(scores)).baseline = whole.baseline;
  }
  result.scores = std::move(means);
  result.auroc.reset();
  metrics::copy_main_scores(result);
  return {folds.size(), std::move(result)};
}

}  // namespace hingewood
