#include "svm/solver/certificate.hpp"

#include <algorithm>

namespace hingewood::svm {
namespace {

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
double gap_share(const Variable& variable, double slope, double epsilon) {
  const auto gain = [&](double value) {
    return (slope * (value - variable.value)) -
           (epsilon * (std::abs(value) - std::abs(variable.value)));
  };
  return std::max({0.0, gain(0), gain(variable.lower), gain(variable.upper)});
}

/// A large C magnifies the smallest slack. If no alpha is near its bound, lengthening w until every
/// row clears the margin costs far less, and it is the only way to meet a hard margin.
Certificate scaled_if_better(const DualProblem& problem, const DualPoint& point, RowList indices,
                             double noise, const Certificate& plain) {
  double shortfall = 0;
  double alpha_sum = 0;
  for (const std::size_t index : indices) {
    shortfall =
        std::max(shortfall, problem.targets[index] * (point.gradient[index] - plain.intercepts[0]));
    alpha_sum += std::abs(point.variables[index].value);
  }
  const double least_margin = 1 - shortfall - (2 * noise);
  const double scale = 1 / least_margin;
  const auto stays_inside = [&](const Variable& variable) {
    return scale * std::abs(variable.value) < variable.upper - variable.lower;
  };
  if (least_margin <= 0 || !std::ranges::all_of(point.variables, stays_inside)) return plain;
  Certificate longer = plain;
  longer.scale = scale;
  longer.has_no_slack = true;
  longer.squared_norm *= scale * scale;
  longer.dual_objective = (scale * alpha_sum) - (longer.squared_norm / 2);
  longer.gap = std::max(longer.squared_norm - (scale * alpha_sum), 0.0);
  longer.uncertainty = noise * alpha_sum;
  const bool better = longer.gap + longer.uncertainty < plain.gap + plain.uncertainty;
  return better || problem.is_hard_margin() ? longer : plain;
}

}  // namespace

bool Certificate::vanishes(const DualProblem& problem) const {
  // w = 0 is feasible, so the optimum lies between the dual objective and zero. A one-class gap
  // says nothing here: the intercept is raised past the noise, which alone keeps it open.
  const double open_gap = problem.form == Form::one_class ? 0 : gap;
  return problem.is_homogeneous() && std::abs(dual_objective) + open_gap <= 8 * uncertainty;
}

Certificate certify(const DualProblem& problem, const DualPoint& point, RowList indices,
                    const Rounding& rounding) {
  Certificate certificate;
  std::array<GroupSlopes, 2> groups;
  double squared_values = 0;
  double value_sum = 0;
  for (const std::size_t index : indices) {
    const Variable& variable = point.variables[index];
    const double gradient = point.gradient[index];
    GroupSlopes& group = groups[problem.group_of(index)];
    const double rise = gradient + variable.rise_offset(problem.epsilon, infinity);
    group.top = std::max(group.top, rise);
    group.bottom =
        std::min(group.bottom, gradient + variable.fall_offset(problem.epsilon, infinity));
    if (variable.value == 0) continue;
    if (variable.is_free(problem.epsilon)) {
      group.free_sum += rise;
      group.free_count += 1;
    }
    squared_values += variable.value * variable.value;
    value_sum += std::abs(variable.value);
    certificate.squared_norm += variable.value * (problem.targets[index] - gradient);
    certificate.dual_objective += (variable.value * (problem.targets[index] + gradient) / 2) -
                                  (problem.epsilon * std::abs(variable.value));
  }
  certificate.intercepts = {groups[0].intercept(), groups[1].intercept()};
  if (problem.form == Form::one_class) {
    // A row on the boundary is an inlier, however its decision value is rounded.
    certificate.intercepts[0] =
        std::max(certificate.intercepts[0], groups[0].top) + (4 * rounding.noise);
  }
  certificate.violation =
      std::max(groups[0].top - groups[0].bottom, groups[1].top - groups[1].bottom);
  // The errors are mostly independent. Floats also have a small bias, which adds up.
  const double noise = rounding.noise;
  const double bias = (noise * value_sum / 50) + (1e-7 * std::abs(certificate.squared_norm));
  certificate.uncertainty =
      (noise * rounding.repetition * std::sqrt(squared_values)) + (rounding.in_double ? 0 : bias);
  for (const std::size_t index : indices) {
    const double slope = point.gradient[index] - certificate.intercepts[problem.group_of(index)];
    const Variable& variable = point.variables[index];
    if (variable.value == 0 && (slope + noise <= problem.epsilon || variable.upper == 0) &&
        (slope - noise >= -problem.epsilon || variable.lower == 0)) {
      continue;  // Most rows, and their share is zero.
    }
    const double share = gap_share(variable, slope, problem.epsilon);
    const double worst = std::max(gap_share(variable, slope + noise, problem.epsilon),
                                  gap_share(variable, slope - noise, problem.epsilon));
    certificate.gap += share;
    certificate.uncertainty +=
        (worst - share) / 3;  // Few errors are the largest, and half do no harm.
  }
  const bool may_scale = problem.form == Form::margin && rounding.in_double;
  return may_scale ? scaled_if_better(problem, point, indices, rounding.noise, certificate)
                   : certificate;
}

Certificate certify(const DualProblem& problem, const DualPoint& point, const Rounding& rounding) {
  return certify(problem, point, first_rows(problem.size()), rounding);
}

}  // namespace hingewood::svm
