#pragma once

#include <span>
#include <vector>

#include "linear/problem.hpp"
#include "simd/ramps.hpp"

namespace hingewood::linear {

/// The penalty's first and second derivative along a line, at its start.
struct PenaltyLine {
  double slope;
  double curvature;
};

/// A problem's loss with each corner spread over `width` of the residual.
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

/// A problem's loss with each corner rounded, as in `simd::RoundedHinges`. Every row keeps some
/// curvature, which tells Newton's method of the corners that lie ahead. With `SmoothLoss` and no
/// multipliers it would meet them one by one, in three times the steps.
struct RoundedLoss {
  const LinearProblem* problem;
  std::vector<double> coefficients = std::vector<double>(problem->rows());
  std::vector<double> curvatures = coefficients;
  std::vector<double> width_derivatives =
      coefficients;  ///< The coefficients' derivatives by the width.

  void evaluate(std::span<const double> residuals, double width) {
    if (problem->shape == Shape::logistic) {
      SmoothLoss{problem}.differentiate(residuals, coefficients, curvatures);
      return;
    }
    simd::evaluate_rounded(
        {residuals.data(), problem->above.data(), problem->below.data(), residuals.size(),
         problem->epsilon, width, problem->shape == Shape::squared},
        coefficients.data(), curvatures.data(), width_derivatives.data());
  }
};

}  // namespace hingewood::linear
