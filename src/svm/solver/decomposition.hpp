#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include "core/buffer.hpp"
#include "core/function_ref.hpp"
#include "core/stop.hpp"
#include "svm/kernel/kernel_cache.hpp"
#include "svm/solver/active_set.hpp"
#include "svm/solver/solver_settings.hpp"
#include "svm/solver/working_set.hpp"

namespace hingewood::svm {

/// Improves a point of a dual problem in rounds, with kernel values of one precision.
///
/// A round chooses a working set, optimises it by SMO on its own block of the kernel, and then
/// updates the gradient of the active set for the variables that moved.
template <class Real>
class Decomposition {
 public:
  /// The point's gradient is current. Every step taken is added to `steps`.
  Decomposition(const DualProblem& problem, DualPoint& point, const KernelSource<Real>& kernel,
                const SolverSettings& settings, std::int64_t& steps);

  /// Runs until the steps reach `step_limit`, or another reason to stop. After it the point's
  /// gradient is current for `active_indices`, which are all if it converged.
  Stop advance(std::int64_t step_limit);

  /// Runs rounds of `run_active_set_method` in place of SMO, until the violation is only rounding
  /// or about `work` multiplications are spent.
  void advance_exactly(std::int64_t step_limit, double work)
    requires std::is_same_v<Real, double>;

  /// Makes the point's whole gradient current.
  void reconstruct_gradient();

  [[nodiscard]] RowList active_indices() const { return active_.indices(); }
  [[nodiscard]] double dual_objective() const { return dual_objective_; }
  /// The violation aimed at: the settings' tolerance, or less if the gap needs it.
  [[nodiscard]] double tolerance() const { return tolerance_; }

 private:
  using InnerSolver = FunctionRef<std::int64_t(simd::Subproblem<Real>)>;

  void update_noise();
  /// False, after tightening the tolerance, if the active variables leave too wide a gap.
  bool gap_is_closed(double violation);
  void shrink_afresh();
  void cache_if_slow();
  void cache_all_if_needed();
  void unshrink();
  void shrink_if_worthwhile(const Slopes& slopes);
  [[nodiscard]] std::size_t working_capacity() const;
  /// Optimises the working set. False if nothing could move.
  bool run_round(const Slopes& slopes, InnerSolver solve);
  void apply(RowList places, std::span<const Variable> variables);
  void report_progress(double violation);

  const DualProblem* problem_;
  DualPoint* point_;
  const KernelSource<Real>* kernel_;
  const SolverSettings* settings_;
  ActiveSet active_;
  WorkingSet working_;
  std::optional<KernelCache<Real>> cache_;
  Buffer<Real> block_;
  double tolerance_;
  double dual_objective_;
  double first_violation_ = 0;
  std::size_t last_moved_ = 0;
  std::size_t all_moved_ = 0;
  std::int64_t* steps_;
  bool shrinks_;
  double noise_ = 0;  ///< A violation that rounding alone explains.
};

}  // namespace hingewood::svm
