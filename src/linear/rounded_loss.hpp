#pragma once

#include <span>
#include <vector>

#include "linear/smooth_loss.hpp"

namespace hingewood {

/// A problem's loss with each kink rounded, as in `simd::RoundedHinges`. Every row keeps some
/// curvature, which tells Newton's method of the kinks that lie ahead. With `SmoothLoss` and no
/// multipliers it would meet them one by one, in three times the steps.
struct RoundedLoss {
  const LinearProblem* problem;
  std::vector<double> coefficients = std::vector<double>(problem->rows());
  std::vector<double> curvatures = coefficients;
  std::vector<double> drifts = coefficients;  ///< The coefficients' derivatives by the width.

  void evaluate(std::span<const double> residuals, double width) {
    if (problem->shape == Shape::logistic) {
      SmoothLoss{problem}.differentiate(residuals, coefficients, curvatures);
      return;
    }
    simd::evaluate_rounded(
        {residuals.data(), problem->above.data(), problem->below.data(), residuals.size(),
         problem->epsilon, width, problem->shape == Shape::squared},
        coefficients.data(), curvatures.data(), drifts.data());
  }
};

}  // namespace hingewood
