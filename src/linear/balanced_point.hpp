#pragma once

#include <algorithm>
#include <array>

namespace hingewood {

/// What the positive, or the negative, dual coefficients add up to.
struct SideSums {
  double mass = 0;
  double gain = 0;
  double charge = 0;
};

/// A feasible point of the dual, whose value at a multiple of it is
/// `multiple * gain - multiple^2 * charge`. The caller adds the penalty's part of the charge.
struct BalancedPoint {
  /// A free intercept needs a sum of zero. Shrinking the heavier side gives that, and leaves each
  /// coefficient within its bounds.
  BalancedPoint(const std::array<SideSums, 2>& sides, bool frees_intercept) {
    const double lighter = std::min(sides[0].mass, sides[1].mass);
    for (const std::size_t side : {0, 1}) {
      const SideSums& sums = sides[side];
      if (frees_intercept && sums.mass > lighter) factors[side] = lighter / sums.mass;
      gain += factors[side] * sums.gain;
      charge += factors[side] * factors[side] * sums.charge;
    }
  }

  [[nodiscard]] double best_multiple(double most) const {
    return charge > 0 ? std::clamp(gain / (2 * charge), 0.0, most) : most;
  }
  [[nodiscard]] double value(double multiple) const {
    return multiple * (gain - (multiple * charge));
  }

  /// The best value if the sides gain so much more, as they do with a hinge's true targets.
  [[nodiscard]] double best_value_with(const std::array<double, 2>& gains) const {
    BalancedPoint point = *this;
    point.gain += (factors[0] * gains[0]) + (factors[1] * gains[1]);
    return point.value(point.best_multiple(1));
  }

  std::array<double, 2> factors = {1, 1};
  double gain = 0;
  double charge = 0;
};

}  // namespace hingewood
