#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "hingewood/metrics.hpp"

namespace hingewood {

/// What a classifier said of rows whose classes are known, however that is stored.
struct ClassEvidence {
  std::span<const std::int32_t> truth;
  std::span<const std::int32_t> predicted;
  std::size_t class_count = 0;
  std::size_t ranks_per_row = 0;  ///< None, one for the second class, or one for each class.
  std::function<double(std::size_t)> rank = nullptr;  ///< By its row-major position.
  std::vector<double> likelihoods = {};  ///< Empty, or each row's probability of its true class.
};

/// It points into its arguments. Throws as `class_scores` does.
ClassEvidence evidence_of(std::span<const std::int32_t> truth, const Predictions& predictions,
                          std::size_t class_count);

/// Empty if the evidence does not define the metric.
std::optional<Score> class_score(Metric metric, const ClassEvidence& evidence,
                                 const Context& context);

std::vector<Score> class_scores(const ClassEvidence& evidence, const Context& context);

}  // namespace hingewood
