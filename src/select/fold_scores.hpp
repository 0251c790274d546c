#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "hingewood/examples.hpp"
#include "metrics/scores.hpp"

/// Scores of predictions for some rows of the examples.
namespace hingewood::select {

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

}  // namespace hingewood::select
