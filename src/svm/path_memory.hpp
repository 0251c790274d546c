#pragma once

#include <optional>
#include <vector>

#include "svm/known_sums.hpp"
#include "svm/training_kernel.hpp"

namespace hingewood {

/// What one fit leaves for the next, among fits that differ only in C and run one after another.
struct PathMemory {
  Context context;  ///< The kernel's, which outlives the fit that made it.
  std::optional<TrainingKernel> kernel;
  std::vector<KnownSums> sums;  ///< For each decision function.
};

}  // namespace hingewood
