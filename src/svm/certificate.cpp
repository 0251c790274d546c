#include "svm/certificate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/row_list.hpp"

namespace hingewood {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

struct GroupSlopes {
  double top = -infinity;
  double bottom = infinity;
  double free_sum = 0;
  double free_count = 0;

  /// Free variables fix it; without any, the middle of the range of optimal values.
  [[nodiscard]] double intercept() const {
    if (free_count > 0) return free_sum / free_count;
    if (std::isinf(top)) return std::isinf(bottom) ? 0 : bottom;
    return std::isinf(bottom) ? top : (top + bottom) / 2;
  }
};

/// A variable's share of the gap: what it would gain alone if the slope stayed as it is.
/// For a classifier that is C max(0, 1 - y f) - alpha (1 - y f). Summing these shares loses no
/// digits, as subtracting the two objectives would.
double gap_share(const Variable& variable, double slope, double kink) {
  const auto gain = [&](double value) {
    return (slope * (value - variable.value)) -
           (kink * (std::abs(value) - std::abs(variable.value)));
  };
  const double at_kink = std::clamp(0.0, variable.lower, variable.upper);
  return std::max({0.0, gain(at_kink), gain(variable.lower), gain(variable.upper)});
}

}  // namespace

Certificate certify(const DualProblem& problem, const DualPoint& point) {
  return certify(problem, point, first_rows(problem.size()));
}

Certificate certify(const DualProblem& problem, const DualPoint& point,
                    std::span<const std::size_t> indices) {
  Certificate certificate;
  std::array<GroupSlopes, 2> groups;
  for (const std::size_t index : indices) {
    const Variable& variable = point.variables[index];
    const double gradient = point.gradient[index];
    GroupSlopes& group = groups[problem.group_of(index)];
    const double rise = gradient + variable.rise_offset(problem.kink, infinity);
    group.top = std::max(group.top, rise);
    group.bottom = std::min(group.bottom, gradient + variable.fall_offset(problem.kink, infinity));
    if (variable.is_free(problem.kink)) {
      group.free_sum += rise;
      group.free_count += 1;
    }
    certificate.dual_objective += (variable.value * (problem.targets[index] + gradient) / 2) -
                                  (problem.kink * std::abs(variable.value));
  }
  certificate.intercepts = {groups[0].intercept(), groups[1].intercept()};
  certificate.violation =
      std::max(groups[0].top - groups[0].bottom, groups[1].top - groups[1].bottom);
  for (const std::size_t index : indices) {
    const double slope = point.gradient[index] - certificate.intercepts[problem.group_of(index)];
    certificate.gap += gap_share(point.variables[index], slope, problem.kink);
  }
  return certificate;
}

}  // namespace hingewood
