#pragma once

#include <array>
#include <span>

#include "hingewood/kernel_svm.hpp"
#include "svm/dual_problem.hpp"

namespace hingewood {

/// What a point of the dual problem proves about the model that it defines.
struct Certificate {
  /// The multiplier of each group's sum. With one group it is the model's intercept.
  std::array<double, 2> intercepts = {};
  /// The steepest slope along any pair of variables: zero or less at the optimum.
  double violation = 0;
  double dual_objective = 0;
  /// The primal objective less the dual one.
  double gap = 0;

  [[nodiscard]] FitReport report() const {
    return {.objective = dual_objective + gap, .dual_objective = dual_objective};
  }
};

Certificate certify(const DualProblem& problem, const DualPoint& point);

/// The same, as if the problem had only the listed variables.
Certificate certify(const DualProblem& problem, const DualPoint& point,
                    std::span<const std::size_t> indices);

}  // namespace hingewood
