#include "svm/solver/linear_start.hpp"

#include "linear/solver/solver.hpp"

namespace hingewood::svm {

std::vector<double> linear_start(const DualProblem& problem, const TrainingKernel& kernel,
                                 const SolverSettings& settings) {
  // The dual solver is the faster while the rows are few beside the columns.
  if (kernel.function().kind != Kernel::linear || !problem.starts_at_zero() ||
      problem.is_hard_margin() || settings.step_limit >= 0 ||
      static_cast<double>(problem.size()) < 1000 + (8 * kernel.product_cost())) {
    return {};
  }
  const linear::Design design(kernel.matrix(), gather(kernel.rows(), problem.rows),
                              linear::Intercept(), *settings.context);
  linear::LinearProblem primal = {.design = &design,
                                  .shape = linear::Shape::hinge,
                                  .targets = problem.targets,
                                  .epsilon = problem.epsilon,
                                  .has_margin = problem.epsilon == 0};
  for (std::size_t row = 0; row < primal.rows(); ++row) {
    primal.above.push_back(problem.variables[row].upper);
    primal.below.push_back(std::abs(problem.variables[row].lower));
    const double target = problem.targets[row];
    primal.has_margin =
        primal.has_margin && std::abs(target) == 1 && primal.cost(row, -target) == 0;
  }
  if (!primal.has_margin) linear::centre_targets(primal);
  const auto ignore_progress = [](double /*fraction*/) {};
  const linear::LinearSettings rough = {.tolerance = 1e-6,
                                        .step_limit = 1000,
                                        .seed = 0,
                                        .deadline = &settings.deadline,
                                        .context = settings.context,
                                        .on_progress = ignore_progress};
  return linear::LinearSolver(design).solve(primal, rough, {}).best.coefficients;
}

}  // namespace hingewood::svm
