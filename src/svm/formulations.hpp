#pragma once

#include <cstddef>
#include <span>

#include "svm/solver/dual_problem.hpp"

/// Each formulation as a dual problem. In the equations, W is the sum of the weights.
namespace hingewood::svm {

/// Consecutive rows of the training kernel, whose weights are above zero.
struct RowRange {
  std::size_t first = 0;
  std::span<const double> weights;

  [[nodiscard]] double total_weight() const;
};

/// min 1/2 |w|^2 + C sum_i weight_i max(0, 1 - y_i f(x_i))
DualProblem soft_margin(const RowRange& positive, const RowRange& negative, double penalty);

/// min 1/2 |w|^2  subject to  y_i f(x_i) >= 1. No kernel value exceeds `largest_value`.
DualProblem hard_margin(const RowRange& positive, const RowRange& negative, double largest_value);

/// min 1/2 |w|^2 - nu W rho + sum_i weight_i max(0, rho - y_i f(x_i)), where nu is at most
/// `most_nu`.
DualProblem nu_margin(const RowRange& positive, const RowRange& negative, double nu);
double most_nu(const RowRange& positive, const RowRange& negative);

/// min 1/2 |w|^2 + C sum_i weight_i max(0, |y_i - f(x_i)| - epsilon)
DualProblem epsilon_tube(const RowRange& rows, std::span<const double> targets, double penalty,
                         double epsilon);

/// The same plus C nu W epsilon, over epsilon too.
DualProblem nu_tube(const RowRange& rows, std::span<const double> targets, double penalty,
                    double nu);

/// min 1/2 |w|^2 - nu W rho + sum_i weight_i max(0, rho - w . x_i)
DualProblem one_class(const RowRange& rows, double nu);

}  // namespace hingewood::svm
