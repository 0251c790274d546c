#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "linear/smooth_loss.hpp"

namespace hingewood {

/// A problem's loss with max(0, s) rounded to (s + sqrt(s^2 + width^2)) / 2, in the hinge itself or
/// in the derivative of its square. Every row keeps some curvature, which tells Newton's method of
/// the kinks that lie ahead. With `SmoothLoss` and no multipliers it would meet them one by one.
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
    for (std::size_t row = 0; row < residuals.size(); ++row) {
      coefficients[row] = curvatures[row] = drifts[row] = 0;
      add_side(row, 1, problem->above[row], residuals[row], width);
      add_side(row, -1, problem->below[row], residuals[row], width);
    }
  }

 private:
  void add_side(std::size_t row, double sign, double cost, double residual, double width) {
    if (cost == 0) return;
    const double excess = (sign * residual) - problem->epsilon;
    const double root = std::sqrt((excess * excess) + (width * width) + 1e-200);
    const double inverse = 1 / root;
    // Twice the rounded maximum, in a form that does not cancel.
    const double twice = (width * width / (root + std::abs(excess))) + excess + std::abs(excess);
    const double ratio = width * inverse;
    if (problem->shape == Shape::squared) {
      coefficients[row] += sign * cost * twice;
      curvatures[row] += cost * twice * inverse;
      drifts[row] += sign * cost * ratio;
    } else {
      coefficients[row] += sign * cost * std::min(twice * inverse / 2, 1.0);
      curvatures[row] += cost * ratio * ratio * inverse / 2;
      drifts[row] -= sign * cost * ratio * excess * inverse * inverse / 2;
    }
  }
};

}  // namespace hingewood
