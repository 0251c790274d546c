#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

namespace hingewood {

/// Where a classifier's training rows lie, by y f(x). Rows without weight are not counted.
struct MarginCounts {
  std::size_t on_margin = 0;   ///< 1, within the tolerance.
  std::size_t inside = 0;      ///< From 0 up to 1.
  std::size_t wrong_side = 0;  ///< Below 0.

  void add(double signed_value, double tolerance) {
    if (std::abs(signed_value - 1) <= tolerance) {
      ++on_margin;
    } else if (signed_value < 1) {
      ++(signed_value < 0 ? wrong_side : inside);
    }
  }
};

/// How the optimisation of one decision function ended.
struct FitReport {
  double objective = 0;       ///< The primal objective of the returned model.
  double dual_objective = 0;  ///< A lower bound on the objective of every model.
  bool converged = true;
  std::int64_t iterations = 0;
  double margin = 0;  ///< 1 / |w| of a classifier; infinite if w is zero.
  MarginCounts counts = {};

  /// (objective - dual_objective) / |objective|: how much better any model could be.
  [[nodiscard]] double duality_gap() const {
    if (std::isinf(objective)) return 1;  // A hard margin that is not met yet.
    return objective == dual_objective ? 0 : (objective - dual_objective) / std::abs(objective);
  }
};

/// The report of the sum of independent problems, such as the pairs of a multiclass model.
/// Margins and their counts do not add up, and are left at zero.
FitReport combine(std::span<const FitReport> reports);

/// Turns a decision value into the probability of the side that positive values stand for.
struct Sigmoid {
  double slope = 1;  ///< Above zero.
  double offset = 0;

  double operator()(double value) const { return 1 / (1 + std::exp(-((slope * value) + offset))); }
};

}  // namespace hingewood
