#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/pick.hpp"
#include "hingewood/examples.hpp"
#include "metrics/scores.hpp"

/// Scores of predictions for some rows of the examples.
namespace hingewood {

/// The rows that have weight, and so a target.
std::vector<std::size_t> rows_with_weight(const Examples& examples);

Truth truth_of(const Examples& examples);

/// One metric's score on one fold.
struct FoldScore {
  Score score;
  double weight = 1;  ///< What the fold counts for: the mean weight of its rows.
};

/// Empty if the fold does not define the metric.
std::optional<FoldScore> score_fold(Metric metric, const Truth& fold,
                                    const Predictions& predictions, const Context& context);

/// Joins one metric's scores on several folds, of which there is at least one.
Score mean_of_folds(std::span<const FoldScore> folds);

/// The caller's threads, limits and cancellation, without its callbacks.
inline Context silenced(const Context& context) {
  return {.threads = context.threads, .cancel = context.cancel, .limits = context.limits};
}

/// For a step whose progress fills the context's from `begin` to `end`.
Context stretch(const Context& context, double begin, double end);

}  // namespace hingewood
