#pragma once

#include <algorithm>
#include <cstddef>

#include "hingewood/fit_report.hpp"

namespace hingewood {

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

}  // namespace hingewood
