#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "data/targets.hpp"

namespace hingewood::data {

/// The bounds within which a solver holds a regressor's targets (winsorising). Under a loss that is
/// linear in the error, a target beyond the model's reach pulls alike from any distance. So the
/// optimum stays as it is while the model reaches no clipped target, and the solver's tolerance and
/// digits are spent on the other rows.
struct TargetBounds {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();

  [[nodiscard]] double clip(double target) const { return std::clamp(target, low, high); }

  /// For a model that has reached a clipped target.
  void widen() {
    const double step = 15 * (high - low);
    low -= step;
    high += step;
  }
};

/// Where a regressor's targets lie, by measures that a few wild ones do not move. All follow the
/// target's unit, and a weight counts as repeated rows.
struct TargetSpread {
  double median = 0;
  /// The root mean square distance from the median, without the wild targets.
  double deviation = 1;
  /// The same over the targets that are not at the median, which is far more if most are zero.
  double spread = 1;
  /// The solvers' unit: the spread, or less if a quarter of the targets or fewer make it large.
  double unit = 1;
  /// Infinite, unless what they would cut off outweighs all the other distances together.
  TargetBounds bounds = {};
};

/// Some row has weight. A constant target has a deviation and a spread of 1.
TargetSpread target_spread(const Targets& targets);

/// A few thousand weighted values that stand for the targets of many partitions. The extremes are
/// kept as they are, so a wild target stays one.
struct TargetSketch {
  std::vector<double> values;
  std::vector<double> weights;

  void add(const Targets& targets);
};

}  // namespace hingewood::data
