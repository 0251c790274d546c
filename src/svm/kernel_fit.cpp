#include "svm/kernel_fit.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "svm/expansion.hpp"
#include "svm/kernel_function.hpp"
#include "svm/mercer.hpp"
#include "svm/path_memory.hpp"

namespace hingewood {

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

KernelFit::KernelFit(const Matrix& matrix, const GroupedRows& grouped, const SvmParams& params,
                     const HeadStart& start, const Context& context)
    : matrix_(&matrix),
      grouped_(&grouped),
      params_(&params),
      context_(&context),
      shared_(start.matrix),
      memory_(start.memory),
      deadline_(params.time_limit),
      pairs_(class_pairs(std::max<std::size_t>(grouped.group_count(), 2))),
      machines_(pairs_.size()) {
  if (start.svm != nullptr && !start.svm->has_landmarks &&
      start.svm->support_counts.size() == grouped.group_count())
    read_start(*start.svm);
}

void KernelFit::read_start(const KernelSvm& start) {
  const std::size_t absent = grouped_->rows.size();
  std::vector<std::size_t> position(matrix_->rows(), absent);
  for (std::size_t index = 0; index < absent; ++index) position[grouped_->rows[index]] = index;
  for (Machine& machine : machines_) machine.used_double = start.needs_double;
  for (const auto& term : expand(start).terms) {
    const std::size_t row = start.support[term.vector];
    if (row < position.size() && position[row] != absent) {
      Coefficients& coefficients = machines_[term.function].coefficients;
      coefficients.insert_or_assign(coefficients.end(), position[row], term.weight);
    }
  }
}

KernelSvm KernelFit::run(std::span<const double> sample_weights, bool centred, FitPair fit_pair) {
  KernelSvm svm;
  with_threads(*context_, [&] {
    const KernelFunction function = choose_kernel(*params_, *matrix_, sample_weights);
    const bool plain = function.kind == Kernel::linear && !centred;
    PathMemory own;
    const TrainingKernel& kernel =
        kernel_in(memory_ == nullptr ? own : *memory_, plain ? plain_product : function);
    fit_all(kernel, fit_pair);
    svm = assemble(function);
    warn(kernel, svm);
  });
  return svm;
}

const TrainingKernel& KernelFit::kernel_in(PathMemory& memory,
                                           const KernelFunction& function) const {
  if (memory.kernel) return *memory.kernel;
  memory.context = context_->quiet();
  memory.sums.resize(pairs_.size());
  return memory.kernel.emplace(function, *matrix_, grouped_->rows, params_->precision,
                               memory.context, shared_);
}

void KernelFit::fit_all(const TrainingKernel& kernel, FitPair fit_pair) {
  const auto size = [&](std::size_t group) {
    return group < grouped_->group_count()
               ? static_cast<double>(grouped_->range(group).weights.size())
               : 1;
  };
  std::vector<double> work(pairs_.size());
  std::ranges::transform(pairs_, work.begin(),
                         [&](ClassPair pair) { return size(pair.first) * size(pair.second); });
  auto waiting = first_rows(pairs_.size());
  std::ranges::stable_sort(waiting, std::greater(), [&](std::size_t pair) { return work[pair]; });
  ProgressMeter progress(*context_, work);
  const auto at_once = static_cast<double>(std::min(thread_count(), pairs_.size()));

  // Under a time limit every pair first gets its share, and those that need more share the rest.
  do {
    const auto shares = gather(work, waiting);
    const double seconds_per_work =
        at_once * deadline_.seconds_left() / std::reduce(shares.begin(), shares.end());
    parallel_for(waiting.size(), [&](std::size_t turn) {
      const std::size_t pair = waiting[turn];
      const std::int64_t earlier_steps = machines_[pair].report.iterations;
      const SolverSettings settings = {
          .tolerance = params_->tol,
          .step_limit = params_->max_iter < 0 ? -1 : params_->max_iter - earlier_steps,
          .deadline = Deadline(std::min(deadline_.seconds_left(), seconds_per_work * work[pair])),
          .shrinking = params_->shrinking,
          .starts_in_double = machines_[pair].used_double,
          .known_sums = memory_ == nullptr ? nullptr : &memory_->sums[pair],
          .cache_bytes =
              static_cast<std::size_t>(std::min(params_->cache_size * 0x1p20, 0x1p60) / at_once),
          .context = context_,
          .on_progress = [&](double fraction) { progress.update(pair, fraction); }};
      machines_[pair] = fit_pair(pairs_[pair], kernel, [&](DualProblem problem) {
        return fit_machine(std::move(problem), machines_[pair].coefficients, kernel, settings);
      });
      machines_[pair].report.iterations += earlier_steps;
      if (machines_[pair].stop != Stop::time_limit) progress.update(pair, 1);
    });
    std::erase_if(waiting,
                  [&](std::size_t pair) { return machines_[pair].stop != Stop::time_limit; });
  } while (!waiting.empty() && deadline_.seconds_left() > params_->time_limit / 10);
}

std::vector<std::size_t> KernelFit::support() const {
  std::vector<bool> used(grouped_->rows.size());
  for (const Machine& machine : machines_) {
    for (const auto& term : machine.coefficients) used[term.first] = true;
  }
  auto rows = first_rows(used.size());
  std::erase_if(rows, [&](std::size_t row) { return !used[row]; });
  return rows;
}

KernelSvm KernelFit::assemble(const KernelFunction& function) const {
  const auto rows = support();
  std::vector<std::size_t> position(grouped_->rows.size());
  for (std::size_t index = 0; index < rows.size(); ++index) position[rows[index]] = index;
  const auto& starts = grouped_->starts;

  KernelSvm svm;
  svm.kernel = function;
  svm.support = gather(grouped_->rows, rows);
  svm.support_vectors =
      function.kind == Kernel::precomputed
          ? Matrix::sparse<double>({}, {}, std::vector<std::int64_t>(rows.size() + 1),
                                   matrix_->columns())
          : matrix_->take(svm.support);
  for (std::size_t group = 0; group < grouped_->group_count(); ++group) {
    svm.support_counts.push_back(std::ranges::lower_bound(rows, starts[group + 1]) -
                                 std::ranges::lower_bound(rows, starts[group]));
  }
  svm.coefficients.resize(pairs_.back().second * rows.size());
  for (std::size_t index = 0; index < pairs_.size(); ++index) {
    const auto [first, second] = pairs_[index];
    const Machine& machine = machines_[index];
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

void KernelFit::warn(const TrainingKernel& kernel, const KernelSvm& svm) const {
  if (!seems_mercer(kernel, grouped_->rows.size(), support())) {
    context_->warn(
        "the kernel is not symmetric and positive semi-definite on these rows (Mercer's "
        "condition), so the duality gap proves nothing and a better model may exist; the rbf "
        "kernel always meets the condition");
  }
  if (std::ranges::any_of(machines_, &Machine::collapsed)) {
    context_->warn(
        "no margin exists at this nu, so a decision function is zero everywhere; raise nu, or use "
        "the rbf kernel");
  }
  std::vector<Stop> stops(machines_.size());
  std::ranges::transform(machines_, stops.begin(), &Machine::stop);
  warn_if_unfinished(
      stops, svm.reports, *context_,
      std::ranges::any_of(machines_, &Machine::has_only_nu) ? "raise nu" : "lower C");
}

}  // namespace hingewood
