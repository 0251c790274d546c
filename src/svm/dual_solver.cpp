#include "svm/dual_solver.hpp"

#include <algorithm>
#include <cmath>

#include "svm/decomposition.hpp"
#include "svm/regions.hpp"

namespace hingewood {
namespace {

std::vector<std::size_t> support_of(const DualPoint& point) {
  std::vector<std::size_t> support;
  for (std::size_t index = 0; index < point.variables.size(); ++index) {
    if (point.variables[index].value != 0) support.push_back(index);
  }
  return support;
}

std::vector<double> negated_values(const DualPoint& point, RowList indices) {
  std::vector<double> values;
  for (const std::size_t index : indices) values.push_back(-point.variables[index].value);
  return values;
}

/// Improves a first start where that pays, and computes the gradient afresh.
template <class Real>
void begin(const DualProblem& problem, const KernelSource<Real>& kernel, bool is_local,
           const SolverSettings& settings, DualSolution& solution) {
  DualPoint& point = solution.point;
  if (is_local && solution.steps == 0 && suits_regions(problem, kernel.cost(), settings)) {
    solution.steps = start_from_regions(problem, kernel, settings, point.variables);
  }
  const auto support = support_of(point);
  point.gradient = problem.targets;
  kernel.add_sums(problem.rows, gather(problem.rows, support), negated_values(point, support),
                  point.gradient.data());
}

/// Whether the gradient at `indices`, as single precision has summed it, is within `allowed` of
/// the truth. Unless a bound settles it, a sample is computed again in double.
bool gradient_is_sound(const DualProblem& problem, const TrainingKernel& kernel,
                       const DualPoint& point, RowList indices, double allowed) {
  auto support = support_of(point);
  const auto weights = negated_values(point, support);
  const double length =
      std::sqrt(std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0));
  if (kernel.single_error() * length <= allowed) return true;

  // The rows that decide the model, and of those the ones with the largest rounding errors.
  std::vector<std::size_t> deciding;
  std::ranges::copy_if(indices, std::back_inserter(deciding), [&](std::size_t index) {
    return point.variables[index].is_free(problem.kink);
  });
  if (deciding.empty()) deciding.assign(indices.begin(), indices.end());
  constexpr std::size_t half_sample = 16;
  auto sample = spread_sample(deciding, half_sample);
  const auto largest_end = deciding.begin() + std::ssize(sample);
  std::ranges::partial_sort(deciding, largest_end, std::greater(),
                            [&](std::size_t index) { return kernel.norm(problem.rows[index]); });
  sample.insert(sample.end(), deciding.begin(), largest_end);

  support.insert(support.begin(), sample.begin(), sample.end());
  const auto exact = kernel.in_double(gather(problem.rows, support));
  const auto rows = first_rows(support.size());
  auto truth = gather(problem.targets, sample);
  exact->add_sums(RowList(rows).first(sample.size()), RowList(rows).subspan(sample.size()), weights,
                  truth.data());
  double error = 0;
  for (std::size_t member = 0; member < sample.size(); ++member) {
    error = std::max(error, std::abs(truth[member] - point.gradient[sample[member]]));
  }
  return error <= allowed;
}

/// The limit that makes every fit end: far more than a well-posed problem takes.
std::int64_t step_limit(const DualProblem& problem, const SolverSettings& settings) {
  if (settings.step_limit >= 0) return settings.step_limit;
  return 20'000'000 + (2000 * static_cast<std::int64_t>(problem.size()));
}

/// Returns false if the solution has to be finished in double precision.
bool solve_in_single(const DualProblem& problem, const TrainingKernel& kernel,
                     const SolverSettings& settings, DualSolution& solution) {
  begin(problem, *kernel.single(), kernel.is_local(), settings, solution);
  const std::int64_t earlier_steps = solution.steps;
  Decomposition<float> rounds(problem, solution.point, *kernel.single(), settings);
  const std::int64_t limit = step_limit(problem, settings);
  for (auto pause = 50 * static_cast<std::int64_t>(problem.size());; pause *= 2) {
    solution.stop = rounds.advance(std::min(pause, limit));
    solution.steps = earlier_steps + rounds.steps();
    const bool cut_short = solution.stop == Stop::time_limit || solution.steps >= limit;
    if (!kernel.single_only() && !cut_short &&
        (solution.stop == Stop::precision ||
         !gradient_is_sound(problem, kernel, solution.point, rounds.active_indices(),
                            rounds.tolerance() / 2))) {
      return false;
    }
    if (cut_short || solution.stop != Stop::step_limit) break;
  }
  rounds.settle();
  return true;
}

void solve_in_double(DualProblem problem, const TrainingKernel& kernel,
                     const SolverSettings& settings, DualSolution& solution) {
  const auto exact = kernel.in_double(problem.rows);
  problem.rows = first_rows(problem.size());
  begin(problem, *exact, kernel.is_local(), settings, solution);
  Decomposition<double> rounds(problem, solution.point, *exact, settings);
  solution.stop = rounds.advance(step_limit(problem, settings) - solution.steps);
  solution.steps += rounds.steps();
  solution.used_double = true;
  rounds.settle();
}

}  // namespace

DualSolution solve_dual(const DualProblem& problem, const TrainingKernel& kernel,
                        const SolverSettings& settings) {
  DualSolution solution;
  solution.point.variables = problem.variables;
  if (kernel.single() == nullptr || !solve_in_single(problem, kernel, settings, solution)) {
    solve_in_double(problem, kernel, settings, solution);
  }
  solution.certificate = certify(problem, solution.point);
  return solution;
}

}  // namespace hingewood
