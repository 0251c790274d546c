#pragma once

#include <span>
#include <vector>

#include "core/deadline.hpp"
#include "core/function_ref.hpp"
#include "svm/formulations.hpp"
#include "svm/head_start.hpp"
#include "svm/machine.hpp"
#include "svm/one_vs_one.hpp"

namespace hingewood {

/// The rows that have weight, class after class. Without classes there is one group.
struct GroupedRows {
  /// `groups` gives each row's group, or is empty for one group.
  GroupedRows(std::span<const double> row_weights, std::span<const std::int32_t> groups,
              std::size_t group_count);

  [[nodiscard]] std::size_t group_count() const { return starts.size() - 1; }
  [[nodiscard]] RowRange range(std::size_t group) const {
    return {starts[group],
            std::span(weights).subspan(starts[group], starts[group + 1] - starts[group])};
  }

  std::vector<std::size_t> rows;
  std::vector<double> weights;
  std::vector<std::size_t> starts;
};

/// What every formulation's fit shares: the kernel, the threads and limits, and the result's
/// layout.
class KernelFit {
 public:
  /// States and solves one pair's problem, by a call of `solve`.
  using Solve = FunctionRef<Machine(DualProblem)>;
  using FitPair = FunctionRef<Machine(ClassPair, const TrainingKernel&, Solve solve)>;

  /// The arguments must outlive this.
  KernelFit(const Matrix& matrix, const GroupedRows& grouped, const SvmParams& params,
            const HeadStart& start, const Context& context);

  /// Fits a machine for each pair of groups, or one for a single group, and warns of what it finds.
  /// The rows' own `sample_weights` settle gamma. Only sums of zero allow a `centred` linear
  /// kernel.
  KernelSvm run(std::span<const double> sample_weights, bool centred, FitPair fit_pair);

 private:
  void read_start(const KernelSvm& start);
  [[nodiscard]] const TrainingKernel& kernel_in(PathMemory& memory,
                                                const KernelFunction& function) const;
  void fit_all(const TrainingKernel& kernel, FitPair fit_pair);
  void warn(const TrainingKernel& kernel, const KernelSvm& svm) const;
  [[nodiscard]] KernelSvm assemble(const KernelFunction& function) const;
  [[nodiscard]] std::vector<std::size_t> support() const;

  const Matrix* matrix_;
  const GroupedRows* grouped_;
  const SvmParams* params_;
  const Context* context_;
  const KernelMatrix* shared_;
  PathMemory* memory_;
  Deadline deadline_;
  std::vector<ClassPair> pairs_;
  std::vector<Machine> machines_;
};

}  // namespace hingewood
