#pragma once

#include <span>
#include <vector>

#include "core/stop.hpp"
#include "linear/solver/gap_monitor.hpp"

namespace hingewood::linear {

struct LinearSolution {
  Iterate best;
  double intercept = 0;  ///< For the caller's rows and targets, which are not centred.
  FitReport report;
  Stop stop = Stop::converged;
  bool is_infeasible = false;           ///< No model has a hard margin.
  bool reaches_clipped_target = false;  ///< Then it solves nothing, and needs wider bounds.
};

/// The product of each row with each, around any centre. A line is aligned, and padded with finite
/// values to a multiple of `simd::row_alignment`.
struct GramMatrix {
  const float* products = nullptr;
  std::size_t stride = 0;
};

/// Chooses among the methods, and holds what problems on the same rows can share.
class LinearSolver {
 public:
  explicit LinearSolver(const Design& design);

  /// For a hinge classifier with a free intercept, on rows so few that SMO comes first.
  explicit LinearSolver(GramMatrix gram) : gram_(gram) {}

  /// `start` holds weights for the design's columns, or is empty.
  [[nodiscard]] LinearSolution solve(const LinearProblem& problem, const LinearSettings& settings,
                                     std::span<const double> start) const;

 private:
  GramMatrix gram_;
  std::vector<double> squared_norms_;  ///< Empty if coordinate descent is not worth trying.
};

}  // namespace hingewood::linear
