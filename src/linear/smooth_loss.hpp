#pragma once

#include <span>

#include "linear/problem.hpp"
#include "simd/ramps.hpp"

namespace hingewood {

/// The penalty's first and second derivative along a line, at its start.
struct PenaltyLine {
  double slope;
  double curvature;
};

/// A problem's loss with each kink spread over `width` of the residual.
struct SmoothLoss {
  const LinearProblem* problem;
  double width = 0;

  /// The factor that all the curvatures below leave out.
  [[nodiscard]] double steepness() const {
    return problem->shape == Shape::logistic ? 1 : 1 / (problem->softness() + width);
  }

  /// The first and second derivative of each row's loss.
  void differentiate(std::span<const double> residuals, std::span<double> coefficients,
                     std::span<double> curvatures) const;

  /// Moves the coefficients as a change of the weights would if the curvatures held. Unlike those
  /// that come from residuals, these do not carry the residuals' rounding times a huge cost.
  void extrapolate(std::span<const double> direction, std::span<const double> curvatures,
                   std::span<double> coefficients) const;

  /// The step, up to `longest`, that nearly minimises penalty plus loss at the residuals
  /// `residuals - step * changes`. `descent` is how fast their sum falls at first.
  [[nodiscard]] double search_line(std::span<const double> residuals,
                                   std::span<const double> changes, PenaltyLine penalty,
                                   double descent, double longest) const;
};

}  // namespace hingewood
