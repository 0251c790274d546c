#include "hingewood/cross_validation.hpp"

#include <map>
#include <set>
#include <utility>

#include "core/fail.hpp"
#include "hingewood/cross_fit.hpp"
#include "model/training_checks.hpp"
#include "select/regression_tally.hpp"
#include "select/row_scores.hpp"

namespace hingewood {
namespace {

void pass_on_complaints(std::span<const FoldFit> fits, const Context& context) {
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
  check_params(params, examples.task, nullptr);
  const std::vector<Split> folds = make_folds(examples, options, context);
  std::vector<FoldFit> fits(folds.size());
  cross_fit(
      examples, {&params, 1}, folds, {.extras = {Decisions::per_class, true}},
      [&](FoldFit fit) { std::swap(fits[fit.fold], fit); }, context);
  pass_on_complaints(fits, context);

  Evaluation result;
  const bool classifies = examples.task == Task::classify;
  std::map<Metric, std::vector<Score>> by_metric;
  std::vector<std::int32_t> all_truth;
  std::vector<std::int32_t> all_predicted;
  for (const FoldFit& fit : fits) {
    const std::vector<std::size_t>& rows = folds[fit.fold].held_out;
    const auto truth = pick(examples.classes.codes, rows);
    const std::vector<Score> scores =
        classifies ? class_scores(truth, fit.held_out, examples.classes.labels.size(), context)
                   : value_scores(pick(examples.values, rows), fit.held_out.values);
    for (const Score& score : scores) by_metric[score.metric].push_back(score);
    result.rows += rows.size();
    all_truth.insert(all_truth.end(), truth.begin(), truth.end());
    all_predicted.insert(all_predicted.end(), fit.held_out.classes.begin(),
                         fit.held_out.classes.end());
  }
  for (const auto& [metric, scores] : by_metric) {
    const Score& mean = result.scores.emplace_back(mean_of_folds(scores));
    if (metric == Metric::accuracy) result.accuracy = mean.value;
    if (metric == Metric::auroc) result.auroc = mean.value;
  }
  if (classifies) {
    result.labels = examples.classes.labels;
    result.confusion = confusion_matrix(all_truth, all_predicted, result.labels.size());
  } else {
    result.regression = regression_values(result.scores);
  }
  return {folds.size(), std::move(result)};
}

}  // namespace hingewood
