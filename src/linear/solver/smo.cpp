// Sequential minimal optimisation on the products of the rows, in single precision. Each round
// starts from residuals in double, so the rounding slows it and does not limit it.
#include "simd/smo.hpp"

#include <utility>

#include "linear/solver/methods.hpp"

namespace hingewood::linear {
namespace {

/// The change of the intercept that leaves the least loss: the middle, if a whole interval does.
double best_shift(const LinearProblem& problem, std::span<const double> residuals) {
  std::vector<std::pair<double, double>> corners(problem.rows());
  for (std::size_t row = 0; row < corners.size(); ++row)
    corners[row] = {residuals[row], problem.above[row] + problem.below[row]};
  std::ranges::sort(corners);
  const double total = std::reduce(problem.above.begin(), problem.above.end());
  double slope = -total;
  for (std::size_t index = 0; index + 1 < corners.size(); ++index) {
    slope += corners[index].second;
    if (std::abs(slope) <= 1e-13 * total)
      return std::midpoint(corners[index].first, corners[index + 1].first);
    if (slope > 0) return corners[index].first;
  }
  return corners.back().first;
}

}  // namespace

void run_smo(const LinearProblem& problem, const GramMatrix& gram, Iterate& iterate,
             GapMonitor& monitor) {
  constexpr int most_rounds = 12;
  constexpr std::int64_t moves_per_row = 20;
  const Design& design = *problem.design;
  const std::size_t rows = problem.rows();
  std::vector<simd::Variable> variables(rows);
  for (std::size_t row = 0; row < rows; ++row)
    variables[row] = {.lower = -problem.below[row], .upper = problem.above[row]};
  std::vector<double> residuals = problem.targets;
  TermList list(rows);
  simd::Subproblem<float> round = {.size = rows,
                                   .stride = gram.stride,
                                   .block = gram.products,
                                   .variables = variables.data(),
                                   .gradient = residuals.data(),
                                   .group_split = rows,
                                   .tolerance = std::max(monitor.aim(), 1e-4),
                                   .step_limit = moves_per_row * static_cast<std::int64_t>(rows)};
  for (int count = 0; count < most_rounds; ++count) {
    const bool is_solved = simd::run_smo(round) < round.step_limit;
    std::ranges::transform(variables, iterate.coefficients.begin(), &simd::Variable::value);
    std::ranges::fill(iterate.weights, 0);
    design.add_rows(list.collect(rows, [&](std::size_t row) { return variables[row].value; }),
                    iterate.weights);
    iterate.weights.back() = 0;
    design.multiply(design.all_rows(), iterate.weights, residuals);
    for (std::size_t row = 0; row < rows; ++row)
      residuals[row] = problem.targets[row] - residuals[row];
    const double shift = iterate.weights.back() = best_shift(problem, residuals);
    for (double& residual : residuals) residual -= shift;
    monitor.count_step();
    monitor.evaluate(iterate);
    if (monitor.is_over() || !monitor.has_gained()) return;
    if (!is_solved) continue;
    const double narrowing = std::clamp(2 * monitor.gap() / monitor.aim(), 4.0, 1e3);
    round.violation = std::exchange(round.tolerance, round.tolerance / narrowing);
  }
}

}  // namespace hingewood::linear
