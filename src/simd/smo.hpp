#pragma once

#include <cstddef>
#include <cstdint>

namespace hingewood::simd {

/// One variable of a dual problem, whose objective holds the term `-epsilon |value|`.
struct Variable {
  double value = 0;
  double lower = 0;
  double upper = 0;

  /// Added to the gradient, these give the objective's slope as the value rises or falls.
  /// They are `-blocked` and `blocked` where a bound forbids the move.
  [[nodiscard]] double rise_offset(double epsilon, double blocked) const {
    if (value >= upper) return -blocked;
    return value < 0 ? epsilon : -epsilon;
  }
  [[nodiscard]] double fall_offset(double epsilon, double blocked) const {
    if (value <= lower) return blocked;
    return value > 0 ? -epsilon : epsilon;
  }

  /// Where a move has to stop: at a bound, or at zero, where that term has its corner.
  [[nodiscard]] double rise_stop(double epsilon) const {
    return epsilon > 0 && value < 0 ? 0 : upper;
  }
  [[nodiscard]] double fall_stop(double epsilon) const {
    return epsilon > 0 && value > 0 ? 0 : lower;
  }

  [[nodiscard]] bool is_free(double epsilon) const {
    return value > lower && value < upper && (epsilon == 0 || value != 0);
  }
};

/// A working set's share of the dual problem (see svm/solver/dual_problem.hpp).
template <class Real>
struct Subproblem {
  std::size_t size = 0;
  std::size_t stride = 0;       ///< `size`, rounded up to `row_alignment`.
  const Real* block = nullptr;  ///< `size` rows of finite kernel values, aligned.
  Variable* variables = nullptr;
  /// Less the group's intercept, so that few digits are needed.
  const double* gradient = nullptr;
  /// The variables from here on form a second group, with its own sum to keep.
  std::size_t group_split = 0;
  double epsilon = 0;
  double violation = 1;  ///< The size of the gradients that matter.
  double tolerance = 0;
  std::int64_t step_limit = 0;
};

/// Sequential minimal optimisation with second-order choice of the pair (Fan, Chen and Lin, 2005),
/// until the violation is within the tolerance. Returns the number of steps.
template <class Real>
std::int64_t run_smo(const Subproblem<Real>& problem);

}  // namespace hingewood::simd
