#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "hingewood/fit_report.hpp"

/// The parts of the duality gap that `GapMonitor` and `SummedNewton` share.
namespace hingewood::linear {

/// What the positive, or the negative, dual coefficients add up to.
struct SideSums {
  double mass = 0;
  double linear_term = 0;
  double quadratic_term = 0;
};

/// A feasible point of the dual, whose value at a multiple of it is
/// `multiple * linear_term - multiple^2 * quadratic_term`. The caller adds the penalty's part of
/// the quadratic term.
struct BalancedPoint {
  /// A free intercept needs a sum of zero. Shrinking the heavier side gives that, and leaves each
  /// coefficient within its bounds.
  BalancedPoint(const std::array<SideSums, 2>& sides, bool frees_intercept) {
    const double lighter = std::min(sides[0].mass, sides[1].mass);
    for (const std::size_t side : {0, 1}) {
      const SideSums& sums = sides[side];
      if (frees_intercept && sums.mass > lighter) factors[side] = lighter / sums.mass;
      linear_term += factors[side] * sums.linear_term;
      quadratic_term += factors[side] * factors[side] * sums.quadratic_term;
    }
  }

  [[nodiscard]] double best_multiple(double most) const {
    return quadratic_term > 0 ? std::clamp(linear_term / (2 * quadratic_term), 0.0, most) : most;
  }
  [[nodiscard]] double value(double multiple) const {
    return multiple * (linear_term - (multiple * quadratic_term));
  }

  /// The best value if the linear terms grow by so much, as they do with a hinge's true targets.
  [[nodiscard]] double best_value_with(const std::array<double, 2>& linear_terms) const {
    BalancedPoint point = *this;
    point.linear_term += (factors[0] * linear_terms[0]) + (factors[1] * linear_terms[1]);
    return point.value(point.best_multiple(1));
  }

  std::array<double, 2> factors = {1, 1};
  double linear_term = 0;
  double quadratic_term = 0;
};

/// What a solver that works on clipped targets has proved about the true ones.
struct UnclippedGap {
  double added_loss = 0;    ///< Of the best model.
  std::size_t reached = 0;  ///< The clipped targets that it reaches.
  double bound = 0;

  /// The true report, from that of the clipped problem.
  [[nodiscard]] FitReport applied_to(FitReport report) const {
    if (added_loss == 0 && reached == 0) return report;
    report.objective += added_loss;
    report.dual_objective = std::min(bound, report.objective);
    return report;
  }

  /// The gap that must be within the tolerance: the larger of the two. Once a clipped target is
  /// reached the true one cannot close, and the caller widens the bounds.
  [[nodiscard]] double larger_gap(const FitReport& clipped) const {
    return std::max(clipped.duality_gap(), reached > 0 ? 0 : applied_to(clipped).duality_gap());
  }
};

}  // namespace hingewood::linear
