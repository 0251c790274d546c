#pragma once

#include <span>
#include <vector>

#include "core/function_ref.hpp"
#include "svm/formulations.hpp"
#include "svm/machine.hpp"
#include "svm/one_vs_one.hpp"
#include "svm/solver/warm_start.hpp"

namespace hingewood::svm {

/// The rows that have weight, class after class. Without classes there is one group.
struct GroupedRows {
  /// `groups` gives each row's group, or is empty for one group.
  GroupedRows(std::span<const double> row_weights, std::span<const std::int32_t> groups,
              std::size_t group_count);

  [[nodiscard]] std::size_t group_count() const { return starts.size() - 1; }
  [[nodiscard]] std::vector<ClassPair> pairs() const {
    return class_pairs(std::max<std::size_t>(group_count(), 2));
  }
  [[nodiscard]] RowRange range(std::size_t group) const {
    return {starts[group],
            std::span(weights).subspan(starts[group], starts[group + 1] - starts[group])};
  }

  std::vector<std::size_t> rows;
  std::vector<double> weights;
  std::vector<std::size_t> starts;
};

/// `FitPair` states one pair's problem, and solves it by a call of `solve`.
using Solve = FunctionRef<Machine(DualProblem)>;
using FitPair = FunctionRef<Machine(ClassPair, const TrainingKernel&, Solve solve)>;

/// Fits a machine for each pair of groups, or one for a single group, and warns of what it finds.
/// The rows' own `sample_weights` settle gamma. Only sums of zero allow a `centred` linear kernel.
KernelSvm fit_machines(const Matrix& matrix, const GroupedRows& grouped,
                       std::span<const double> sample_weights, bool centred,
                       const SvmParams& params, const WarmStart& start, const Context& context,
                       FitPair fit_pair);

}  // namespace hingewood::svm
