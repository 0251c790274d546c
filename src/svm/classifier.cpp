#include "svm/classifier.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "svm/dual_solver.hpp"
#include "svm/kernel_function.hpp"
#include "svm/one_vs_one.hpp"

namespace hingewood {
namespace {

/// The rows that have weight, class after class.
struct GroupedRows {
  std::vector<std::size_t> rows;
  std::vector<double> weights;
  std::vector<std::size_t> starts = {0};

  [[nodiscard]] std::size_t count(std::size_t label) const {
    return starts[label + 1] - starts[label];
  }
};

GroupedRows group_by_class(const ClassTargets& targets, const ClassWeight& class_weight) {
  const auto factors = class_weight_factors(class_weight, targets);
  const auto weight = [&](std::size_t row) {
    return targets.weight(row) * factors[targets.classes[row]];
  };
  std::vector<std::vector<std::size_t>> members(targets.labels.size());
  for (std::size_t row = 0; row < targets.classes.size(); ++row) {
    if (weight(row) > 0) members[targets.classes[row]].push_back(row);
  }
  if (std::ranges::count_if(members, [](const auto& rows) { return !rows.empty(); }) < 2) {
    fail(
        "fewer than two classes have a weight above zero; give weight to the rows of at least "
        "two classes");
  }
  GroupedRows grouped;
  for (const auto& rows : members) {
    grouped.rows.insert(grouped.rows.end(), rows.begin(), rows.end());
    grouped.starts.push_back(grouped.rows.size());
  }
  for (const std::size_t row : grouped.rows) grouped.weights.push_back(weight(row));
  return grouped;
}

/// The soft margin: min 1/2 |w|^2 + C sum_i weight_i max(0, 1 - y_i f(x_i)), with y = 1 for the
/// pair's first class.
DualProblem soft_margin(const GroupedRows& grouped, ClassPair pair, double penalty) {
  DualProblem problem;
  for (const std::size_t label : {pair.first, pair.second}) {
    const double sign = label == pair.first ? 1 : -1;
    for (std::size_t row = grouped.starts[label]; row < grouped.starts[label + 1]; ++row) {
      const double bound = sign * penalty * grouped.weights[row];
      if (!std::isfinite(bound))
        fail("C times the weight of row {} overflows; lower either", grouped.rows[row]);
      problem.rows.push_back(row);
      problem.targets.push_back(sign);
      problem.variables.push_back({.lower = std::min(bound, 0.0), .upper = std::max(bound, 0.0)});
    }
  }
  return problem;
}

/// One pair's decision function, over the grouped rows.
struct Machine {
  std::vector<std::size_t> rows;
  std::vector<double> coefficients;
  double intercept = 0;
  FitReport report;
  Stop stop = Stop::converged;
  bool used_double = false;
};

Machine fit_pair(const GroupedRows& grouped, ClassPair pair, const TrainingKernel& kernel,
                 const SvmParams& params, const SolverSettings& settings) {
  Machine machine;
  if (grouped.count(pair.first) == 0 || grouped.count(pair.second) == 0) {
    machine.intercept = grouped.count(pair.first) > 0 ? 1 : -1;
    return machine;
  }
  const DualProblem problem = soft_margin(grouped, pair, params.C);
  const DualSolution solution = solve_dual(problem, kernel, settings);
  for (std::size_t index = 0; index < problem.size(); ++index) {
    if (solution.point.variables[index].value == 0) continue;
    machine.rows.push_back(problem.rows[index]);
    machine.coefficients.push_back(solution.point.variables[index].value);
  }
  machine.intercept = solution.certificate.intercepts[0] +
                      kernel.intercept_shift(machine.rows, machine.coefficients);
  machine.report = solution.certificate.report();
  machine.report.converged = solution.stop == Stop::converged;
  machine.report.iterations = solution.steps;
  machine.stop = solution.stop;
  machine.used_double = solution.used_double;
  return machine;
}

KernelSvm assemble(const Matrix& rows, const GroupedRows& grouped, std::span<const ClassPair> pairs,
                   std::span<const Machine> machines) {
  const std::size_t class_count = grouped.starts.size() - 1;
  std::vector<bool> used(grouped.rows.size());
  for (const Machine& machine : machines) {
    for (const std::size_t row : machine.rows) used[row] = true;
  }
  KernelSvm svm;
  svm.support_counts.resize(class_count);
  std::vector<std::size_t> position(grouped.rows.size());
  for (std::size_t label = 0; label < class_count; ++label) {
    for (std::size_t row = grouped.starts[label]; row < grouped.starts[label + 1]; ++row) {
      if (!used[row]) continue;
      position[row] = svm.support.size();
      svm.support.push_back(grouped.rows[row]);
      ++svm.support_counts[label];
    }
  }
  svm.support_vectors = rows.take(svm.support);
  svm.coefficients.resize((class_count - 1) * svm.support.size());
  const double sign = class_count == 2 ? -1 : 1;
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    const auto [first, second] = pairs[index];
    const Machine& machine = machines[index];
    for (std::size_t term = 0; term < machine.rows.size(); ++term) {
      const std::size_t row = machine.rows[term];
      const std::size_t line = row < grouped.starts[second] ? second - 1 : first;
      svm.coefficients[(line * svm.support.size()) + position[row]] =
          sign * machine.coefficients[term];
    }
    svm.intercepts.push_back(sign * machine.intercept);
    svm.reports.push_back(machine.report);
    svm.needs_double = svm.needs_double || machine.used_double;
  }
  return svm;
}

std::string_view advice(Stop stop) {
  if (stop == Stop::time_limit) return "it ran out of time; raise time_limit";
  if (stop == Stop::step_limit)
    return "it ran out of steps; raise max_iter, scale the columns or lower C";
  return "precision ran out; scale the columns, lower C or raise tol";
}

}  // namespace

KernelSvm fit_kernel_classifier(const Matrix& rows, const ClassTargets& targets,
                                const SvmParams& params, const KernelSvm* /*start*/,
                                const Context& context) {
  const Deadline deadline(params.time_limit);
  const GroupedRows grouped = group_by_class(targets, params.class_weight);
  const auto pairs = class_pairs(targets.labels.size());
  std::vector<double> work;
  for (const auto [first, second] : pairs) {
    work.push_back(static_cast<double>(grouped.count(first) * grouped.count(second)));
  }
  auto largest_first = first_rows(pairs.size());
  std::ranges::stable_sort(largest_first, std::greater(),
                           [&](std::size_t pair) { return work[pair]; });
  ProgressMeter progress(context, work);

  KernelFunction function;
  std::vector<Machine> machines(pairs.size());
  with_threads(context, [&] {
    function = choose_kernel(params, rows, targets.weights);
    const TrainingKernel kernel(function, rows, grouped.rows, params.precision, context);
    const double cache_bytes = std::min(params.cache_size * 0x1p20, 0x1p60) /
                               static_cast<double>(std::min(thread_count(), pairs.size()));
    parallel_for(pairs.size(), [&](std::size_t turn) {
      const std::size_t pair = largest_first[turn];
      const SolverSettings settings = {
          .tolerance = params.tol,
          .step_limit = params.max_iter,
          .deadline = deadline,
          .shrinking = params.shrinking,
          .cache_bytes = static_cast<std::size_t>(cache_bytes),
          .context = &context,
          .on_progress = [&](double fraction) { progress.update(pair, fraction); }};
      machines[pair] = fit_pair(grouped, pairs[pair], kernel, params, settings);
      progress.update(pair, 1);
    });
  });

  KernelSvm svm = assemble(rows, grouped, pairs, machines);
  svm.kernel = function;
  const auto unfinished = std::ranges::find_if(
      machines, [](const Machine& machine) { return machine.stop != Stop::converged; });
  if (unfinished != machines.end()) {
    context.warn(fmt::format("the fit did not converge, and its duality gap is {:.3g}: {}",
                             combine(svm.reports).duality_gap(), advice(unfinished->stop)));
  }
  return svm;
}

}  // namespace hingewood
