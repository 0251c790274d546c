#include "svm/kernel_fit.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "svm/kernel/kernel_function.hpp"
#include "svm/kernel/mercer.hpp"
#include "svm/predict/expansion.hpp"
#include "svm/solver/path_state.hpp"

namespace hingewood::svm {
namespace {

/// The coefficients of an earlier fit, for those of its support vectors that have weight now.
void read_start(const KernelSvm& start, const GroupedRows& grouped, std::size_t row_count,
                std::span<Machine> machines) {
  const std::size_t absent = grouped.rows.size();
  std::vector<std::size_t> position(row_count, absent);
  for (std::size_t index = 0; index < absent; ++index) position[grouped.rows[index]] = index;
  for (Machine& machine : machines) machine.used_double = start.needs_double;
  for (const auto& term : expand(start).terms) {
    const std::size_t row = start.support[term.vector];
    if (row < position.size() && position[row] != absent)
      machines[term.function].coefficients.emplace_back(position[row], term.weight);
  }
  for (Machine& machine : machines) {
    if (!std::ranges::is_sorted(machine.coefficients)) std::ranges::sort(machine.coefficients);
  }
}

/// `gradient_cache` has one for each pair, or is empty.
void fit_pairs(const TrainingKernel& kernel, const GroupedRows& grouped, const SvmParams& params,
               const Deadline& deadline, const Context& context, FitPair fit_pair,
               std::span<GradientCache> gradient_cache, std::span<Machine> machines) {
  const auto pairs = grouped.pairs();
  const auto size = [&](std::size_t group) {
    return group < grouped.group_count() ? static_cast<double>(grouped.range(group).weights.size())
                                         : 1;
  };
  std::vector<double> work(pairs.size());
  std::ranges::transform(pairs, work.begin(),
                         [&](ClassPair pair) { return size(pair.first) * size(pair.second); });
  auto waiting = first_rows(pairs.size());
  std::ranges::stable_sort(waiting, std::greater(), [&](std::size_t pair) { return work[pair]; });
  ProgressMeter progress(context, work);
  const auto at_once = static_cast<double>(std::min(thread_count(), pairs.size()));

  // Under a time limit every pair first gets its share, and those that need more share the rest.
  do {
    const auto shares = gather(work, waiting);
    const double seconds_per_work =
        at_once * deadline.seconds_left() / std::reduce(shares.begin(), shares.end());
    parallel_for(waiting.size(), [&](std::size_t turn) {
      const std::size_t pair = waiting[turn];
      const std::int64_t earlier_steps = machines[pair].report.iterations;
      const SolverSettings settings = {
          .tolerance = params.tol,
          .step_limit = params.max_iter < 0 ? -1 : params.max_iter - earlier_steps,
          .deadline = Deadline(std::min(deadline.seconds_left(), seconds_per_work * work[pair])),
          .shrinking = params.shrinking,
          .starts_in_double = machines[pair].used_double,
          .gradient_cache = gradient_cache.empty() ? nullptr : &gradient_cache[pair],
          .cache_bytes =
              static_cast<std::size_t>(std::min(params.cache_size * 0x1p20, 0x1p60) / at_once),
          .context = &context,
          .on_progress = [&](double fraction) { progress.update(pair, fraction); }};
      machines[pair] = fit_pair(pairs[pair], kernel, [&](DualProblem problem) {
        return fit_machine(std::move(problem), machines[pair].coefficients, kernel, settings);
      });
      machines[pair].report.iterations += earlier_steps;
      if (machines[pair].stop != Stop::time_limit) progress.update(pair, 1);
    });
    std::erase_if(waiting,
                  [&](std::size_t pair) { return machines[pair].stop != Stop::time_limit; });
  } while (!waiting.empty() && deadline.seconds_left() > params.time_limit / 10);
}

std::vector<std::size_t> support_rows(const GroupedRows& grouped,
                                      std::span<const Machine> machines) {
  std::vector<bool> used(grouped.rows.size());
  for (const Machine& machine : machines) {
    for (const auto& term : machine.coefficients) used[term.first] = true;
  }
  auto rows = first_rows(used.size());
  std::erase_if(rows, [&](std::size_t row) { return !used[row]; });
  return rows;
}

KernelSvm assemble(const KernelFunction& function, const Matrix& matrix, const GroupedRows& grouped,
                   std::span<const Machine> machines) {
  const auto pairs = grouped.pairs();
  const auto rows = support_rows(grouped, machines);
  std::vector<std::size_t> position(grouped.rows.size());
  for (std::size_t index = 0; index < rows.size(); ++index) position[rows[index]] = index;
  const auto& starts = grouped.starts;

  KernelSvm svm;
  svm.kernel = function;
  svm.support = gather(grouped.rows, rows);
  svm.support_vectors =
      function.kind == Kernel::precomputed
          ? Matrix::sparse<double>({}, {}, std::vector<std::int64_t>(rows.size() + 1),
                                   matrix.columns())
          : matrix.take(svm.support);
  for (std::size_t group = 0; group < grouped.group_count(); ++group) {
    svm.support_counts.push_back(std::ranges::lower_bound(rows, starts[group + 1]) -
                                 std::ranges::lower_bound(rows, starts[group]));
  }
  svm.coefficients.resize(pairs.back().second * rows.size());
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    const auto [first, second] = pairs[index];
    const Machine& machine = machines[index];
    for (const auto& [row, coefficient] : machine.coefficients) {
      const std::size_t line = row < starts[second] ? second - 1 : first;
      svm.coefficients[(line * rows.size()) + position[row]] = coefficient;
    }
    svm.intercepts.push_back(machine.intercept);
    svm.reports.push_back(machine.report);
    svm.needs_double = svm.needs_double || machine.used_double;
  }
  return svm;
}

void warn(const TrainingKernel& kernel, const GroupedRows& grouped,
          std::span<const Machine> machines, const KernelSvm& svm, const Context& context) {
  if (!seems_mercer(kernel, grouped.rows.size(), support_rows(grouped, machines))) {
    context.warn(
        "the kernel is not symmetric and positive semi-definite on these rows (Mercer's "
        "condition), so the duality gap proves nothing and a better model may exist; the rbf "
        "kernel always meets the condition");
  }
  if (std::ranges::any_of(machines, &Machine::collapsed)) {
    context.warn(
        "no margin exists at this nu, so a decision function is zero everywhere; raise nu, or use "
        "the rbf kernel");
  }
  std::vector<Stop> stops(machines.size());
  std::ranges::transform(machines, stops.begin(), &Machine::stop);
  warn_if_unfinished(stops, svm.reports, context,
                     std::ranges::any_of(machines, &Machine::has_only_nu) ? "raise nu" : "lower C");
}

}  // namespace

GroupedRows::GroupedRows(std::span<const double> row_weights, std::span<const std::int32_t> groups,
                         std::size_t group_count)
    : starts(1) {
  std::vector<std::vector<std::size_t>> members(group_count);
  for (std::size_t row = 0; row < row_weights.size(); ++row) {
    if (row_weights[row] > 0) members[groups.empty() ? 0 : groups[row]].push_back(row);
  }
  for (const auto& group : members) {
    rows.insert(rows.end(), group.begin(), group.end());
    starts.push_back(rows.size());
  }
  weights = gather(row_weights, rows);
}

KernelSvm fit_machines(const Matrix& matrix, const GroupedRows& grouped,
                       std::span<const double> sample_weights, bool centred,
                       const SvmParams& params, const WarmStart& start, const Context& context,
                       FitPair fit_pair) {
  const Deadline deadline(params.time_limit);
  std::vector<Machine> machines(grouped.pairs().size());
  if (start.svm != nullptr && !start.svm->has_landmarks &&
      start.svm->support_counts.size() == grouped.group_count())
    read_start(*start.svm, grouped, matrix.rows(), machines);
  KernelSvm svm;
  with_threads(context, [&] {
    const KernelFunction function = choose_kernel(params, matrix, sample_weights);
    PathState own;
    PathState& memory = start.memory == nullptr ? own : *start.memory;
    if (!memory.kernel) {
      const bool plain = function.kind == Kernel::linear && !centred;
      memory.context = context.quiet();
      memory.kernel.emplace(plain ? plain_product : function, matrix, grouped.rows,
                            params.precision, memory.context, start.matrix);
      if (start.memory != nullptr) memory.sums.resize(machines.size());
    }
    fit_pairs(*memory.kernel, grouped, params, deadline, context, fit_pair, memory.sums, machines);
    svm = assemble(function, matrix, grouped, machines);
    warn(*memory.kernel, grouped, machines, svm, context);
  });
  return svm;
}

}  // namespace hingewood::svm
