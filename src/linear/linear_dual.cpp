#include "linear/linear_dual.hpp"

#include "linear/solver.hpp"

namespace hingewood {

std::vector<double> solve_linear_dual(const Matrix& matrix, const LinearDual& problem,
                                      double tolerance, const Deadline& deadline,
                                      const Context& context) {
  if (problem.rows.empty()) return {};
  const Design design(matrix, problem.rows, Intercept(), context);
  LinearProblem primal = {.design = &design,
                          .shape = Shape::hinge,
                          .targets = {problem.targets.begin(), problem.targets.end()},
                          .above = {problem.upper.begin(), problem.upper.end()},
                          .epsilon = problem.kink,
                          .has_margin = problem.kink == 0};
  for (std::size_t row = 0; row < primal.rows(); ++row) {
    primal.below.push_back(std::abs(problem.lower[row]));
    const double target = problem.targets[row];
    primal.has_margin =
        primal.has_margin && std::abs(target) == 1 && primal.cost(row, -target) == 0;
  }
  if (!primal.has_margin) centre_targets(primal);
  const auto ignore_progress = [](double /*fraction*/) {};
  const LinearSettings settings = {.tolerance = tolerance,
                                   .step_limit = 1000,
                                   .seed = 0,
                                   .deadline = &deadline,
                                   .context = &context,
                                   .on_progress = ignore_progress};
  return LinearSolver(design).solve(primal, settings, {}).best.coefficients;
}

}  // namespace hingewood
