#pragma once

#include <cstddef>

/// The derivative of a smoothed hinge, row by row. At a residual u it is
///
///   coefficient = above * ramp(u) - below * ramp(-u),
///   ramp(u)     = clamp((u - epsilon) * steepness, 0, cap).
///
/// A row's curvature is `above` or `below` while that ramp rises, and else zero.
namespace hingewood::simd {

struct Ramps {
  const double* residuals;
  const double* above;
  const double* below;
  std::size_t count;
  double epsilon;
  double steepness;
  double cap;
};

void evaluate_ramps(const Ramps& ramps, double* coefficients, double* curvatures);

struct LineSums {
  double descent = 0;    ///< The sum of coefficient * change.
  double curvature = 0;  ///< The sum of curvature * change^2.
};

/// The sums at the residuals `u - step * changes`.
LineSums sum_ramps_along(const Ramps& ramps, const double* changes, double step);

/// The same rows with max(0, s) rounded to (s + sqrt(s^2 + width^2)) / 2: in the hinge itself or,
/// if `is_squared`, in the derivative of its square.
struct RoundedHinges {
  const double* residuals;
  const double* above;
  const double* below;
  std::size_t count;
  double epsilon;
  double width;
  bool is_squared;
};

/// `width_derivatives` are the derivatives of the coefficients by the width.
void evaluate_rounded(const RoundedHinges& hinges, double* coefficients, double* curvatures,
                      double* width_derivatives);

}  // namespace hingewood::simd
