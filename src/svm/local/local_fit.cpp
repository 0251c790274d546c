#include "svm/local/local_fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "core/deadline.hpp"
#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "svm/classifier.hpp"
#include "svm/kernel/kernel_function.hpp"
#include "svm/local/cell_choice.hpp"
#include "svm/single_machine.hpp"

namespace hingewood::svm {
namespace {

/// Only rows that no plane can part fill a cell with so many times `cell_size`.
constexpr double largest_cell = 6;

/// One cell's rows as a problem of their own, in which only the classes that it has are numbered.
struct CellProblem {
  /// Of more than `most` rows it takes an even sample of each class, with the class's weight.
  CellProblem(const data::Targets& all, RowList members, std::size_t most) {
    std::vector<std::vector<std::size_t>> groups(std::max<std::size_t>(all.labels.size(), 1));
    for (const std::size_t row : members)
      groups[all.classes.empty() ? 0 : all.classes[row]].push_back(row);
    const auto total = [&](RowList list) {
      double sum = 0;
      for (const std::size_t row : list) sum += all.weight(row);
      return sum;
    };
    for (std::size_t label = 0; label < groups.size(); ++label) {
      const std::vector<std::size_t>& group = groups[label];
      if (group.empty()) continue;
      const auto kept = spread_sample(group, block_count(group.size() * most, members.size()));
      const double factor = total(group) / total(kept);
      for (const std::size_t row : kept) {
        rows.push_back(row);
        weights.push_back(factor * all.weight(row));
        if (all.classes.empty()) values.push_back(all.values[row]);
      }
      if (all.classes.empty()) return;
      codes.resize(rows.size(), static_cast<std::int32_t>(classes.size()));
      classes.push_back(label);
      labels.push_back(all.labels[label]);
    }
  }

  /// The earlier machine with its support vectors numbered as here, if it has the same classes.
  [[nodiscard]] std::optional<KernelSvm> start_from(const CellMachine& earlier) const {
    if (earlier.classes != classes) return std::nullopt;
    auto places = first_rows(rows.size());
    const auto row_at = [&](std::size_t place) { return rows[place]; };
    std::ranges::sort(places, {}, row_at);
    KernelSvm svm = earlier.svm;
    for (std::size_t& row : svm.support) {
      const auto found = std::ranges::lower_bound(places, row, {}, row_at);
      row = found != places.end() && rows[*found] == row ? *found : rows.size();
    }
    return svm;
  }

  std::vector<std::size_t> rows;
  std::vector<double> weights;
  std::vector<double> values;
  std::vector<std::int32_t> codes;
  std::vector<std::size_t> classes;
  std::vector<std::string> labels;
};

CellMachine fit_cell(const Matrix& rows, const CellProblem& problem, const SvmParams& params,
                     const CellMachine* earlier, const Context& context) {
  CellMachine machine = {problem.classes};
  if (problem.classes.size() == 1) return machine;
  const std::optional<KernelSvm> start =
      earlier != nullptr ? problem.start_from(*earlier) : std::nullopt;
  const auto fit = problem.classes.empty() ? fit_kernel_regressor : fit_kernel_classifier;
  machine.svm =
      fit(rows.take(problem.rows), {problem.labels, problem.codes, problem.weights, problem.values},
          params, start ? &*start : nullptr, context);
  machine.svm.support = gather(problem.rows, machine.svm.support);
  return machine;
}

}  // namespace

std::vector<double> fitting_weights(const data::Targets& targets,
                                    std::span<const double> class_weights) {
  std::vector<double> weights(targets.weights.begin(), targets.weights.end());
  if (std::ranges::all_of(class_weights, [](double weight) { return weight == 1; })) return weights;
  weights.resize(targets.classes.size(), 1);
  for (std::size_t row = 0; row < weights.size(); ++row)
    weights[row] *= class_weights[targets.classes[row]];
  return weights;
}

std::vector<CellMachine> fit_cells(const Matrix& rows, const data::Targets& targets,
                                   std::span<CellRows> cells, const KernelFunction& kernel,
                                   const SvmParams& params, std::span<const CellMachine> starts,
                                   const Context& context) {
  const Deadline deadline(params.time_limit);
  const auto most = static_cast<std::size_t>(std::min(
      largest_cell * std::max(rows_per_cell(params), 100.0), static_cast<double>(rows.rows())));
  std::vector<CellMachine> machines(cells.size());
  ProgressMeter progress(context, std::vector<double>(cells.size(), 1));
  std::set<std::string> warnings;
  std::mutex mutex;
  Context own_context = context.quiet();
  own_context.on_warning = [&](std::string_view message, WarningKind kind) {
    const std::scoped_lock lock(mutex);
    if (kind != WarningKind::convergence) warnings.emplace(message);
  };
  for (CellRows& cell : cells) cell.weights = std::vector<double>();  // Only prediction needs them.
  with_threads(context, [&] {
    const auto at_once = static_cast<double>(std::min(thread_count(), cells.size()));
    parallel_for(cells.size(), [&](std::size_t cell) {
      SvmParams own = params;
      own.gamma = kernel.gamma;
      own.class_weight = {};
      own.cache_size /= at_once;
      const double share = std::min(at_once / static_cast<double>(cells.size() - cell), 1.0);
      own.time_limit = std::max(share * deadline.seconds_left(), 1e-9);
      const CellProblem problem(targets, std::exchange(cells[cell].rows, {}), most);
      machines[cell] =
          fit_cell(rows, problem, own, starts.empty() ? nullptr : &starts[cell], own_context);
      progress.update(cell, 1);
    });
  });
  for (const std::string& message : warnings) context.warn(message);
  return machines;
}

std::vector<FitReport> cell_reports(std::span<const CellMachine> cells) {
  std::vector<FitReport> reports;
  reports.reserve(cells.size());
  for (const CellMachine& cell : cells) reports.push_back(combine(cell.svm.reports));
  return reports;
}

void warn_of_unfinished_cells(std::span<const CellMachine> cells, const Context& context) {
  std::vector<FitReport> reports = cell_reports(cells);
  std::erase_if(reports, [](const FitReport& report) { return report.converged; });
  if (reports.empty()) return;
  context.warn(
      fmt::format("the fit did not converge in {} of its {} cells, and the worst duality gap is "
                  "{:.3g}; raise any time_limit or max_iter, scale the columns, or lower C",
                  reports.size(), cells.size(),
                  std::ranges::max(reports, {}, &FitReport::duality_gap).duality_gap()),
      WarningKind::convergence);
}

LocalSvm fit_local_svm(const Matrix& rows, const data::Targets& targets, const SvmParams& params,
                       const LocalSvm* start, const Context& context) {
  const Deadline deadline(params.time_limit);
  const std::vector<double> weights = fitting_weights(
      targets, targets.labels.empty() ? std::vector<double>()
                                      : data::class_weight_factors(params.class_weight, targets));
  const data::Targets weighted = {targets.labels, targets.classes, weights, targets.values};
  if (!targets.labels.empty()) {
    data::require_two_classes(
        std::ranges::count_if(weighted.class_totals(), [](double total) { return total > 0; }));
  }
  LocalSvm svm = {.kernel = {}, .class_count = targets.labels.size(), .tree = {}};
  with_threads(context, [&] {
    svm.kernel = choose_kernel(params, rows, targets.weights);
    svm.tree =
        choose_cells(rows.take(draw_cell_sample(rows.rows(), weights, 0, params)), params, context);
    std::vector<CellRows> cells = svm.tree.route(rows, weights, context);
    SvmParams rest = params;
    rest.time_limit = deadline.seconds_left();
    std::span<const CellMachine> starts;
    if (start != nullptr && start->cells.size() == cells.size()) starts = start->cells;
    svm.cells = fit_cells(rows, weighted, cells, svm.kernel, rest, starts, context);
  });
  warn_of_unfinished_cells(svm.cells, context);
  return svm;
}

}  // namespace hingewood::svm
