#pragma once

#include <span>
#include <vector>

#include "core/deadline.hpp"
#include "core/row_list.hpp"
#include "hingewood/context.hpp"
#include "hingewood/matrix.hpp"

namespace hingewood {

/// The dual of the hinge and epsilon-insensitive losses with a free intercept:
///
///   maximise    sum_i (target_i b_i - kink |b_i|) - 1/2 |sum_i b_i x_i|^2
///   subject to  lower_i <= b_i <= upper_i,  sum_i b_i = 0,  where lower_i <= 0 <= upper_i.
struct LinearDual {
  RowList rows;  ///< Of the matrix; the spans below follow this list.
  std::span<const double> targets;
  std::span<const double> lower;
  std::span<const double> upper;
  double kink = 0;
};

/// A start for the kernel solver: b within its bounds, and with a relative gap near `tolerance`
/// unless the deadline passes. Rows clear of the margin are exactly at zero or at a bound, so the
/// sum may be slightly off zero. It uses the caller's threads, and never warns.
std::vector<double> solve_linear_dual(const Matrix& matrix, const LinearDual& problem,
                                      double tolerance, const Deadline& deadline,
                                      const Context& context);

}  // namespace hingewood
