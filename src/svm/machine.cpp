#include "svm/machine.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace hingewood::svm {
namespace {

/// If C has grown, the variables that were at their bound mostly end at the new one.
void follow_bounds(const DualProblem& problem, std::span<double> values) {
  const auto share = [&](std::size_t index) {
    const Variable& variable = problem.variables[index];
    return values[index] == 0
               ? 0
               : values[index] / (values[index] > 0 ? variable.upper : variable.lower);
  };
  double largest = 0;
  for (std::size_t index = 0; index < values.size(); ++index)
    largest = std::max(largest, share(index));
  std::size_t bounded = 0;
  std::size_t free = 0;
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (values[index] != 0) ++(share(index) >= largest * (1 - 1e-9) ? bounded : free);
  }
  if (largest >= 1 || bounded < 2 || 9 * bounded < free) return;
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (share(index) >= largest * (1 - 1e-9)) values[index] /= largest;
  }
}

void warm_start(DualProblem& problem, const Coefficients& start) {
  std::vector<double> values(problem.size());
  double size = 0;
  double required = 0;
  auto term = start.begin();
  for (std::size_t index = 0; index < problem.size(); ++index) {
    // The rows come in a few rising runs, so the search seldom starts anew.
    const std::size_t row = problem.rows[index];
    if (index == 0 || row != problem.rows[index - 1] + 1) term = term_from(start, row);
    if (term != start.end() && term->first == row) values[index] = (term++)->second;
    size += std::abs(values[index]);
    required += std::abs(problem.variables[index].value);
  }
  if (size == 0) return;
  // Here the sum of the alphas is given, and a model's coefficients are on a scale of their own.
  if (problem.is_homogeneous()) {
    for (double& value : values) value *= required / size;
  } else if (!problem.is_hard_margin()) {
    follow_bounds(problem, values);
  }
  problem.start_near(values);
}

MarginCounts count_margins(const DualProblem& problem, const DualSolution& solution,
                           double intercept, double scale, double tolerance) {
  MarginCounts counts;
  for (std::size_t index = 0; index < problem.size(); ++index) {
    const Variable& variable = solution.point.variables[index];
    const double value =
        scale * (problem.targets[index] - solution.point.gradient[index] + intercept);
    const bool on_margin = solution.stop == Stop::converged && variable.is_free(0);
    counts.add(on_margin ? 1 : (variable.upper > 0 ? value : -value), tolerance);
  }
  return counts;
}

Coefficients merged_coefficients(const DualProblem& problem, const DualPoint& point, double scale) {
  const auto row_at = [&](std::size_t index) { return problem.rows[index]; };
  auto support = point.support();
  if (!std::ranges::is_sorted(support, {}, row_at)) std::ranges::stable_sort(support, {}, row_at);
  Coefficients coefficients;
  coefficients.reserve(support.size());
  for (const std::size_t index : support) {
    if (coefficients.empty() || coefficients.back().first != row_at(index))
      coefficients.emplace_back(row_at(index), 0);
    coefficients.back().second += scale * point.variables[index].value;
  }
  std::erase_if(coefficients, [](const auto& term) { return term.second == 0; });
  return coefficients;
}

}  // namespace

Machine fit_machine(DualProblem problem, const Coefficients& start, const TrainingKernel& kernel,
                    const SolverSettings& settings) {
  if (!start.empty()) warm_start(problem, start);
  const DualSolution solution = solve_dual(problem, kernel, settings);
  const Certificate& certificate = solution.certificate;
  const bool finished = solution.stop == Stop::converged || solution.stop == Stop::precision;

  Machine machine;
  machine.stop = solution.stop;
  machine.used_double = solution.rounding.in_double;
  machine.has_only_nu = problem.is_homogeneous();
  machine.inseparable =
      problem.is_hard_margin() && (certificate.dual_objective > problem.objective_limit ||
                                   (finished && !certificate.has_no_slack));
  machine.collapsed = solution.collapsed;
  machine.report = {.converged = solution.stop == Stop::converged, .iterations = solution.steps};
  if (!solution.collapsed) {
    machine.report.objective = certificate.objective();
    machine.report.dual_objective = certificate.dual_objective - certificate.uncertainty;
  }

  const auto [first, second] = certificate.intercepts;
  double intercept = problem.group_count() == 2 ? (first + second) / 2 : first;
  double scale = certificate.scale;
  if (problem.form == Form::nu_margin && machine.collapsed) {
    scale = intercept = 0;
  } else if (problem.form == Form::nu_margin && second > first) {
    scale = 2 / (second - first);  // Puts the margin at 1.
  }
  machine.coefficients = merged_coefficients(problem, solution.point, scale);
  std::vector<std::size_t> rows;
  std::vector<double> weights;
  for (const auto& [row, weight] : machine.coefficients) {
    rows.push_back(row);
    weights.push_back(weight);
  }
  machine.intercept = (scale * intercept) + kernel.intercept_shift(rows, weights);
  if (problem.form == Form::margin || problem.form == Form::nu_margin) {
    const double length = std::sqrt(std::max(certificate.squared_norm, 0.0));
    machine.report.margin = certificate.scale / (scale * length);
    machine.report.counts = count_margins(problem, solution, intercept, scale, settings.tolerance);
  }
  return machine;
}

}  // namespace hingewood::svm
