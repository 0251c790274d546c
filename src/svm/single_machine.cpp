#include "svm/single_machine.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/fail.hpp"
#include "data/target_spread.hpp"
#include "svm/kernel_fit.hpp"

namespace hingewood::svm {
namespace {

GroupedRows rows_with_weight(std::size_t count, std::span<const double> weights) {
  const std::vector<double> ones(weights.empty() ? count : 0, 1);
  return {weights.empty() ? ones : weights, {}, 1};
}

/// If the rows need less than nu allows the coefficients, the tube has no width and the rest of the
/// allowance cancels within rows, taking the digits with it. Epsilon-SVR at 0 has the same optimum.
Machine fit_nu_tube(const RowRange& rows, std::span<const double> values, const SvmParams& params,
                    Solve solve) {
  const double nu = params.nu.value_or(0.5);
  const auto is_within_allowance = [&](const Machine& machine) {
    double sum = 0;
    for (const auto& term : machine.coefficients) sum += std::abs(term.second);
    return sum <= (1 - 1e-9) * params.C * nu * rows.total_weight();
  };
  Machine machine = solve(nu_tube(rows, values, params.C, nu));
  if (machine.stop != Stop::precision || !is_within_allowance(machine)) return machine;
  Machine flat = solve(epsilon_tube(rows, values, params.C, 0));
  machine.report.iterations = flat.report.iterations += machine.report.iterations;
  const bool is_better = flat.report.duality_gap() < machine.report.duality_gap();
  return is_better && is_within_allowance(flat) ? flat : machine;
}

/// The intercept takes up the targets' `offset`, which would otherwise cost the gradient its
/// digits. Nothing if the model reaches a clipped target.
std::optional<Machine> fit_tube(const RowRange& rows, std::span<const double> targets,
                                double offset, data::TargetBounds bounds, const SvmParams& params,
                                Solve solve) {
  std::vector<double> values(targets.size());
  for (std::size_t row = 0; row < values.size(); ++row) {
    values[row] = bounds.clip(targets[row]) - offset;
    if (!(std::abs(values[row]) < 1e150))
      fail("the targets span {:.3g}, which is beyond the solver's range; rescale them",
           std::abs(values[row]));
  }
  // Nothing is left for nu to decide then, and its relative gap would be 0 / 0.
  const bool is_constant = std::ranges::all_of(values, [](double value) { return value == 0; });
  Machine machine = params.nu && !is_constant
                        ? fit_nu_tube(rows, values, params, solve)
                        : solve(epsilon_tube(rows, values, params.C, params.epsilon));
  machine.intercept += offset;
  // With its coefficient at the bound, what was cut off a target adds alike to both objectives.
  for (std::size_t row = 0; row < values.size(); ++row) {
    const double cut = targets[row] - bounds.clip(targets[row]);
    if (cut == 0) continue;
    const auto term = term_from(machine.coefficients, row);
    const double limit = std::copysign(params.C * rows.weights[row], cut);
    if (term == machine.coefficients.end() || term->first != row ||
        term->second / limit < 1 - 1e-12)
      return std::nullopt;
    machine.report.objective += limit * cut;
    machine.report.dual_objective += term->second * cut;
  }
  return machine;
}

}  // namespace

KernelSvm fit_kernel_regressor(const Matrix& rows, const data::Targets& targets,
                               const SvmParams& params, const WarmStart& start,
                               const Context& context) {
  if (std::isinf(params.C)) {
    fail<ParameterError>("C is inf, which only a classifier takes; give a regressor a finite C");
  }
  const GroupedRows grouped = rows_with_weight(rows.rows(), targets.weights);
  const data::TargetSpread target = data::target_spread(targets);
  const auto fit = [&](ClassPair, const TrainingKernel&, Solve solve) {
    const auto solve_in_unit = [&](DualProblem problem) {
      problem.unit = target.unit;
      return solve(std::move(problem));
    };
    const std::vector<double> values = gather(targets.values, grouped.rows);
    for (data::TargetBounds bounds = target.bounds;; bounds.widen()) {
      if (auto machine =
              fit_tube(grouped.range(0), values, target.median, bounds, params, solve_in_unit))
        return *std::move(machine);
    }
  };
  return fit_machines(rows, grouped, targets.weights, true, params, start, context, fit);
}

KernelSvm fit_one_class(const Matrix& rows, std::span<const double> weights,
                        const SvmParams& params, const WarmStart& start, const Context& context) {
  const GroupedRows grouped = rows_with_weight(rows.rows(), weights);
  const auto fit = [&](ClassPair, const TrainingKernel&, Solve solve) {
    return solve(one_class(grouped.range(0), params.nu.value_or(0.5)));
  };
  return fit_machines(rows, grouped, weights, false, params, start, context, fit);
}

}  // namespace hingewood::svm
