#pragma once

#include <optional>
#include <vector>

#include "svm/kernel/training_kernel.hpp"
#include "svm/solver/gradient_cache.hpp"

namespace hingewood::svm {

/// What one fit leaves for the next, among fits that differ only in C and run one after another.
struct PathState {
  Context context;  ///< The kernel's, which outlives the fit that made it.
  std::optional<TrainingKernel> kernel;
  std::vector<GradientCache> sums;  ///< For each decision function.
};

}  // namespace hingewood::svm
