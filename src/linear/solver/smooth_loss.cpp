#include "linear/solver/smooth_loss.hpp"

#include "core/parallel.hpp"

namespace hingewood::linear {
namespace {

constexpr std::size_t block_rows = 8192;

struct Derivatives {
  double coefficient;
  double curvature;
};

Derivatives logistic(const LinearProblem& problem, std::size_t row, double residual) {
  const double odds = std::exp(-std::abs(residual));
  const double larger = 1 / (1 + odds);
  const double smaller = odds * larger;
  const double size = (problem.cost(row, residual) * larger) -
                      ((residual < 0 ? problem.above : problem.below)[row] * smaller);
  return {residual < 0 ? -size : size,
          (problem.above[row] + problem.below[row]) * larger * smaller};
}

simd::Ramps ramps(const SmoothLoss& loss, std::span<const double> residuals, std::size_t begin,
                  std::size_t end) {
  const LinearProblem& problem = *loss.problem;
  return {.residuals = &residuals[begin],
          .above = &problem.above[begin],
          .below = &problem.below[begin],
          .count = end - begin,
          .epsilon = problem.epsilon,
          .steepness = loss.steepness(),
          .cap = problem.cap()};
}

simd::LineSums sum_along(const SmoothLoss& loss, std::span<const double> residuals,
                         std::span<const double> changes, double step) {
  std::vector<simd::LineSums> parts(block_count(residuals.size(), block_rows));
  parallel_blocks(residuals.size(), block_rows, [&](std::size_t begin, std::size_t end) {
    simd::LineSums sums;
    if (loss.problem->shape == Shape::logistic) {
      for (std::size_t row = begin; row < end; ++row) {
        const auto [coefficient, curvature] =
            logistic(*loss.problem, row, residuals[row] - (step * changes[row]));
        sums.descent += coefficient * changes[row];
        sums.curvature += curvature * changes[row] * changes[row];
      }
    } else {
      sums = simd::sum_ramps_along(ramps(loss, residuals, begin, end), &changes[begin], step);
    }
    parts[begin / block_rows] = sums;
  });
  simd::LineSums total;
  for (const auto& part : parts) {
    total.descent += part.descent;
    total.curvature += part.curvature;
  }
  return total;
}

}  // namespace

void SmoothLoss::differentiate(std::span<const double> residuals, std::span<double> coefficients,
                               std::span<double> curvatures) const {
  parallel_blocks(residuals.size(), block_rows, [&](std::size_t begin, std::size_t end) {
    if (problem->shape != Shape::logistic) {
      simd::evaluate_ramps(ramps(*this, residuals, begin, end), &coefficients[begin],
                           &curvatures[begin]);
      return;
    }
    for (std::size_t row = begin; row < end; ++row) {
      const Derivatives derivatives = logistic(*problem, row, residuals[row]);
      coefficients[row] = derivatives.coefficient;
      curvatures[row] = derivatives.curvature;
    }
  });
}

void SmoothLoss::extrapolate(std::span<const double> direction, std::span<const double> curvatures,
                             std::span<double> coefficients) const {
  std::vector<double> changes(problem->rows());
  problem->design->multiply(problem->design->all_rows(), direction, changes);
  for (std::size_t row = 0; row < changes.size(); ++row) {
    const double moved = coefficients[row] - (steepness() * curvatures[row] * changes[row]);
    const double cost = problem->cost(row, moved);
    coefficients[row] =
        cost > 0 ? std::copysign(std::min(std::abs(moved), problem->cap() * cost), moved) : 0;
  }
}

double SmoothLoss::search_line(std::span<const double> residuals, std::span<const double> changes,
                               PenaltyLine penalty, double descent, double longest) const {
  constexpr int most_trials = 60;
  constexpr double flat_enough = 0.02;
  // Newton's method on the slope, which only rises, inside a bracket around its zero.
  double low = 0;
  double low_slope = -descent;
  double high = infinity;
  double high_slope = 0;
  double step = std::min(1.0, longest);
  for (int trial = 0; trial < most_trials; ++trial) {
    const simd::LineSums sums = sum_along(*this, residuals, changes, step);
    const double slope = penalty.slope + (step * penalty.curvature) - sums.descent;
    if (std::abs(slope) <= flat_enough * descent || (slope < 0 && step == longest)) return step;
    (slope < 0 ? low : high) = step;
    (slope < 0 ? low_slope : high_slope) = slope;
    step -= slope / (penalty.curvature + (steepness() * sums.curvature));
    if (std::isinf(high)) {
      step = std::min({step, 100 * low, longest});
    } else if (step <= low || step >= high || std::isnan(step)) {
      const double secant = low_slope / (low_slope - high_slope);
      step = low + ((high - low) * (secant > 0.05 ? std::min(secant, 0.7) : 0.05));
    }
  }
  return low;
}

}  // namespace hingewood::linear
