#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/stop.hpp"
#include "linear/problem.hpp"
#include "linear/solver/duality_gap.hpp"

namespace hingewood::linear {

/// A solver's model and dual coefficients, which need not agree with each other.
struct Iterate {
  std::vector<double> weights;
  std::vector<double> coefficients;  ///< Within their bounds. Their sum may be off.
};

/// Evaluates iterates from scratch, keeps the best model and the best lower bound that they gave,
/// and says when to stop. The solvers' own arithmetic therefore has no part in the proof.
class GapMonitor {
 public:
  GapMonitor(const LinearProblem& problem, const LinearSettings& settings);

  void evaluate(const Iterate& iterate);

  /// Takes the iterate's model in place of the best one, even if it is worse.
  void replace_best(const Iterate& iterate) {
    objective_ = infinity;
    evaluate_model(iterate);
  }

  /// Of the iterate that was evaluated last: its residuals, its sum_i b_i x_i, and the part of its
  /// gap that comes from coefficients that do not suit their residuals.
  [[nodiscard]] std::span<const double> residuals() const { return residuals_; }
  [[nodiscard]] std::span<const double> combination() const { return combination_; }
  [[nodiscard]] double row_gap() const { return row_gap_; }
  /// What the caller's arithmetic may lose on one of that iterate's residuals.
  [[nodiscard]] double noise() const { return noise_; }

  [[nodiscard]] const Iterate& best() const { return best_; }
  [[nodiscard]] double objective() const { return objective_; }
  [[nodiscard]] double bound() const { return bound_; }
  [[nodiscard]] const UnclippedGap& unclipped() const { return unclipped_; }
  [[nodiscard]] double gap() const;
  [[nodiscard]] bool has_converged() const { return gap() <= settings_->tolerance; }
  /// The gap to aim for: the tolerance, or nearly zero where that costs next to nothing.
  [[nodiscard]] double aim() const { return aim_; }
  [[nodiscard]] bool polishes() const { return aim_ < settings_->tolerance; }
  /// Whether the objective or the bound has really improved since this was last asked.
  bool has_gained();
  /// Whether the coefficients have shown that no model has a hard margin.
  [[nodiscard]] bool is_infeasible() const { return is_infeasible_; }

  void count_step() { ++steps_; }
  [[nodiscard]] std::int64_t steps() const { return steps_; }
  /// The limit that has been reached, if any. Throws if the fit is cancelled.
  [[nodiscard]] std::optional<Stop> limit() const;
  [[nodiscard]] bool is_over() const { return gap() <= aim_ || is_infeasible_ || limit(); }

 private:
  void evaluate_model(const Iterate& iterate);
  void evaluate_coefficients(std::span<const double> coefficients);
  void offer(std::span<const double> weights, double scale, double objective);

  const LinearProblem* problem_;
  const LinearSettings* settings_;
  double aim_;
  std::vector<double> residuals_;
  std::vector<double> combination_;
  std::vector<double> column_sizes_;
  std::vector<double> magnitudes_;  ///< Of the cells of one row, before centring.
  TermList list_;
  Iterate best_;
  double row_gap_ = 0;
  double noise_ = 0;
  double objective_ = infinity;
  double bound_ = 0;
  ClippedSums clipped_;  ///< Of the iterate that was evaluated last.
  UnclippedGap unclipped_;
  std::int64_t steps_ = 0;
  double old_objective_ = infinity;
  double old_bound_ = 0;
  bool is_infeasible_ = false;
};

}  // namespace hingewood::linear
