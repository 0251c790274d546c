#include "svm/formulations.hpp"

#include <algorithm>
#include <numeric>

#include "core/fail.hpp"

namespace hingewood::svm {
namespace {

/// Adds a variable for each row, between `lower` and `upper` times its weight. The first of them
/// start at a bound, until their sum is `sum`.
void add_variables(DualProblem& problem, const RowRange& rows, double lower, double upper,
                   double sum = 0) {
  if (const double total = (upper - lower) * rows.total_weight(); !(total < 1e150)) {
    fail<ParameterError>(
        "C times the weights adds up to {:.3g}, which is beyond the solver's range; lower either",
        total);
  }
  for (std::size_t index = 0; index < rows.weights.size(); ++index) {
    Variable variable = {.lower = lower * rows.weights[index],
                         .upper = upper * rows.weights[index]};
    variable.value = std::clamp(sum, variable.lower, variable.upper);
    sum -= variable.value;
    problem.rows.push_back(rows.first + index);
    problem.variables.push_back(variable);
  }
}

}  // namespace

double RowRange::total_weight() const {
  return std::accumulate(weights.begin(), weights.end(), 0.0);
}

DualProblem soft_margin(const RowRange& positive, const RowRange& negative, double penalty) {
  DualProblem problem;
  problem.form = Form::margin;
  add_variables(problem, positive, 0, penalty);
  problem.targets.resize(problem.size(), 1);
  add_variables(problem, negative, -penalty, 0);
  problem.targets.resize(problem.size(), -1);
  return problem;
}

// The objective is 1 / (2 margin^2), and every dual point bounds it from below. Past the limit, any
// margin is under a millionth of the data's size, and would be lost in the rounding of doubles.
// Up to the limit the alphas sum to twice the objective at most, so they never meet these bounds.
DualProblem hard_margin(const RowRange& positive, const RowRange& negative, double largest_value) {
  const double limit = 1e12 / (largest_value > 0 ? largest_value : 1);
  DualProblem problem = soft_margin(positive, negative, 1);
  problem.objective_limit = limit;
  for (Variable& variable : problem.variables) {
    variable = variable.upper > 0 ? Variable{.upper = 8 * limit} : Variable{.lower = -8 * limit};
  }
  return problem;
}

double most_nu(const RowRange& positive, const RowRange& negative) {
  const double first = positive.total_weight();
  const double second = negative.total_weight();
  return 2 * std::min(first, second) / (first + second);
}

DualProblem nu_margin(const RowRange& positive, const RowRange& negative, double nu) {
  const double half = nu * (positive.total_weight() + negative.total_weight()) / 2;
  DualProblem problem;
  problem.form = Form::nu_margin;
  add_variables(problem, positive, 0, 1, half);
  problem.group_split = problem.size();
  add_variables(problem, negative, -1, 0, -half);
  problem.targets.resize(problem.size());
  return problem;
}

DualProblem epsilon_tube(const RowRange& rows, std::span<const double> targets, double penalty,
                         double epsilon) {
  DualProblem problem;
  problem.epsilon = epsilon;
  add_variables(problem, rows, -penalty, penalty);
  problem.targets.assign(targets.begin(), targets.end());
  return problem;
}

DualProblem nu_tube(const RowRange& rows, std::span<const double> targets, double penalty,
                    double nu) {
  const double half = penalty * nu * rows.total_weight() / 2;
  DualProblem problem;
  add_variables(problem, rows, 0, penalty, half);
  problem.group_split = problem.size();
  add_variables(problem, rows, -penalty, 0, -half);
  problem.targets.assign(targets.begin(), targets.end());
  problem.targets.insert(problem.targets.end(), targets.begin(), targets.end());
  return problem;
}

DualProblem one_class(const RowRange& rows, double nu) {
  DualProblem problem;
  problem.form = Form::one_class;
  add_variables(problem, rows, 0, 1, nu * rows.total_weight());
  problem.targets.resize(problem.size());
  return problem;
}

}  // namespace hingewood::svm
