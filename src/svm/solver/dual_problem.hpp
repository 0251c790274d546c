#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/row_list.hpp"
#include "simd/smo.hpp"

namespace hingewood::svm {

using simd::Variable;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// What a problem's decision function means.
enum class Form : std::uint8_t {
  margin,     ///< A classifier whose targets are its labels.
  nu_margin,  ///< A classifier with a group for each class, whose intercepts give its margin.
  tube,       ///< A regressor.
  one_class,
};

/// The problem that every kernel formulation states:
///
///   maximise    sum_i (target_i b_i - epsilon |b_i|) - 1/2 sum_ij b_i b_j K(row_i, row_j)
///   subject to  lower_i <= b_i <= upper_i,  and each group's sum of b keeps its first value.
///
/// b is alpha with its label's sign, so the decision function is sum_i b_i K(row_i, x) + intercept.
struct DualProblem {
  std::vector<std::size_t> rows;
  std::vector<double> targets;
  std::vector<Variable> variables;  ///< Finite bounds that include zero, and a feasible start.
  double epsilon = 0;
  double unit = 1;  ///< Of the targets, in which the tolerance bounds the violation.
  /// The variables from here on form the second group, if there are any.
  std::size_t group_split = static_cast<std::size_t>(-1);
  Form form = Form::tube;
  /// A hard margin's objective passes this only if the classes cannot be separated.
  double objective_limit = infinity;

  [[nodiscard]] std::size_t size() const { return rows.size(); }
  [[nodiscard]] std::size_t group_count() const { return group_split < size() ? 2 : 1; }
  [[nodiscard]] std::size_t group_of(std::size_t index) const {
    return index < group_split ? 0 : 1;
  }
  [[nodiscard]] bool is_hard_margin() const { return std::isfinite(objective_limit); }
  /// Without targets, the problem has no unit of its own.
  [[nodiscard]] bool is_homogeneous() const {
    return form == Form::nu_margin || form == Form::one_class;
  }
  [[nodiscard]] bool starts_at_zero() const {
    return std::ranges::all_of(variables, [](const Variable& each) { return each.value == 0; });
  }

  /// Moves the start to a feasible point near `values`.
  void start_near(std::span<const double> values);
};

/// A feasible point of a dual problem.
struct DualPoint {
  std::vector<Variable> variables;
  /// target_i - sum_j b_j K(row_i, row_j).
  std::vector<double> gradient;

  /// The variables that are not zero.
  [[nodiscard]] std::vector<std::size_t> support() const;
  [[nodiscard]] std::vector<double> values(RowList indices) const;
  [[nodiscard]] std::size_t free_count(double epsilon) const {
    return std::ranges::count_if(variables,
                                 [&](const Variable& each) { return each.is_free(epsilon); });
  }
};

}  // namespace hingewood::svm
