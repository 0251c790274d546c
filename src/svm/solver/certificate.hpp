#pragma once

#include <array>
#include <cmath>

#include "core/row_list.hpp"
#include "svm/solver/dual_problem.hpp"

namespace hingewood::svm {

/// What the arithmetic behind a gradient is worth.
struct Rounding {
  double noise = 0;  ///< About the largest error in the gradient.
  bool in_double = false;
  double repetition = 1;  ///< See `repetition_factor`.
};

/// What a point of the dual problem proves about the model that it defines.
struct Certificate {
  /// The multiplier of each group's sum. With one group it is the model's intercept.
  std::array<double, 2> intercepts = {};
  /// The model's coefficients and intercept are the point's times this.
  double scale = 1;
  bool has_no_slack = false;  ///< Whether that takes every row of a classifier clear of the margin.
  /// The steepest slope along any pair of variables: zero or less at the optimum.
  double violation = 0;
  double squared_norm = 0;  ///< Of w.
  double dual_objective = 0;
  /// The primal objective less the dual one.
  double gap = 0;
  /// What the gradient's noise could hide from the gap.
  double uncertainty = 0;

  [[nodiscard]] double objective() const { return dual_objective + gap; }

  /// Whether the optimum of a homogeneous problem cannot be told from zero, so that no relative
  /// gap has a meaning.
  [[nodiscard]] bool vanishes(const DualProblem& problem) const;

  [[nodiscard]] bool proves(double tolerance) const {
    return gap + uncertainty <= tolerance * std::abs(objective());
  }
};

/// Counts only the listed variables. The others are at a bound, and taken to belong there.
Certificate certify(const DualProblem& problem, const DualPoint& point, RowList indices,
                    const Rounding& rounding);

Certificate certify(const DualProblem& problem, const DualPoint& point, const Rounding& rounding);

}  // namespace hingewood::svm
