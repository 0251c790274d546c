#pragma once

#include <cstddef>
#include <vector>

#include "simd/smo.hpp"

namespace hingewood {

using simd::Variable;

/// The problem that every kernel formulation states:
///
///   maximise    sum_i (target_i b_i - kink |b_i|) - 1/2 sum_ij b_i b_j K(row_i, row_j)
///   subject to  lower_i <= b_i <= upper_i,  and each group's sum of b keeps its first value.
///
/// b is alpha with its label's sign, so the decision function is sum_i b_i K(row_i, x) + intercept.
struct DualProblem {
  std::vector<std::size_t> rows;
  std::vector<double> targets;
  std::vector<Variable> variables;  ///< The bounds and a feasible start.
  double kink = 0;
  /// The variables from here on form the second group, if there are any.
  std::size_t group_split = static_cast<std::size_t>(-1);

  [[nodiscard]] std::size_t size() const { return rows.size(); }
  [[nodiscard]] std::size_t group_count() const { return group_split < size() ? 2 : 1; }
  [[nodiscard]] std::size_t group_of(std::size_t index) const {
    return index < group_split ? 0 : 1;
  }
};

/// A feasible point of a dual problem.
struct DualPoint {
  std::vector<Variable> variables;
  /// target_i - sum_j b_j K(row_i, row_j).
  std::vector<double> gradient;
};

}  // namespace hingewood
