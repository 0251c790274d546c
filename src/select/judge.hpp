#pragma once

#include <span>
#include <string>
#include <vector>

#include "hingewood/tuning.hpp"
#include "select/threshold.hpp"

namespace hingewood {

/// How one candidate fared.
struct Outcome {
  bool finished = false;   ///< False if the time ran out first.
  std::string error = {};  ///< If it finished and this is empty, the rest is filled in.
  Score score = {};
  double noise = 0;  ///< The standard error of its lead over the baseline.
  bool converged = true;
  std::vector<Cuts> cuts = {};  ///< Of the folds that have them, unless the metric scores labels.
};

/// Scores candidates by one metric: on the folds or, if there are none, out of bag.
struct Judge {
  const Examples* examples;
  Metric metric;
  std::vector<Split> folds;

  [[nodiscard]] std::vector<Outcome> score(std::span<const Params> candidates, double time_limit,
                                           const Context& context) const;

  /// One candidate, with no time limit.
  [[nodiscard]] Outcome score(const Params& candidate, const Context& context) const;
};

}  // namespace hingewood
