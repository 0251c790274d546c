#pragma once

#include <span>
#include <string>
#include <vector>

#include "hingewood/tuning.hpp"
#include "select/threshold.hpp"

namespace hingewood::select {

/// One candidate's score over the folds.
struct CvResult {
  bool finished = false;   ///< False if the time ran out first.
  std::string error = {};  ///< If it finished and this is empty, the rest is filled in.
  Score score = {};
  double noise = 0;  ///< The standard error of its lead over the baseline.
  bool converged = true;
  std::vector<Cutoffs> cutoffs =
      {};  ///< Of the folds that have them, unless the metric scores labels.
};

/// So many rows of the classes, values and probabilities.
Predictions rows_of(const Predictions& all, std::size_t begin, std::size_t count);

/// AUROC needs both classes in at least half of the `folds`, if there are any.
Metric default_metric(const Examples& examples, std::span<const Split> folds);

/// Scores candidates by one metric: on the folds or, if there are none, out of bag.
struct CvScorer {
  const Examples* examples;
  Metric metric;
  std::vector<Split> folds;

  [[nodiscard]] std::vector<CvResult> score(std::span<const Params> candidates, double time_limit,
                                            const Context& context) const;

  /// Predictions that were made already, for one fold's held-out rows after another.
  [[nodiscard]] CvResult score(const Predictions& pooled) const;

  /// One candidate, with no time limit.
  [[nodiscard]] CvResult score(const Params& candidate, const Context& context) const;
};

}  // namespace hingewood::select
