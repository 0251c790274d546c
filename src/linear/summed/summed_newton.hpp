#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/stop.hpp"
#include "linear/solver/duality_gap.hpp"
#include "linear/solver/newton_system.hpp"
#include "linear/summed/penalty.hpp"
#include "linear/summed/round.hpp"

namespace hingewood::linear {

/// Solves one decision function from sums alone, by Newton's method on a loss whose corners are
/// rounded over a shrinking width. It poses a query, and goes on when it is told the answer.
class SummedNewton {
 public:
  struct Settings {
    Sides sides;
    L2Penalty penalty;
    double tolerance;
    std::int64_t step_limit;
    const Deadline* deadline;
    double total_cost;    ///< Of the rows that the function learns from.
    double hessian_rows;  ///< The most to estimate a Hessian from at first, or zero for all.
    double first_width;
  };

  /// `round` gives the loss, and must outlive this.
  SummedNewton(const Round& round, const Settings& settings, std::vector<double> start);

  [[nodiscard]] const Query& query() const { return query_; }
  void tell(std::span<const double> answer);

  /// Forgets all sums, because the rows have changed a little.
  void start_afresh();

  /// Empty until it has ended.
  [[nodiscard]] std::optional<Stop> stop() const { return stop_; }
  [[nodiscard]] const std::vector<double>& best() const { return best_; }
  [[nodiscard]] FitReport report() const { return unclipped_.applied_to(report_); }
  [[nodiscard]] bool reaches_clipped_target() const { return unclipped_.reached > 0; }

 private:
  void ask_derivatives(double curvatures);
  void take_derivatives(std::span<const double> answer);
  void evaluate(std::span<const double> answer);
  [[nodiscard]] std::optional<Stop> reason_to_stop();
  void solve_directly(std::span<const double> triangle);
  void begin_products();
  void ask_product();
  void take_product(std::span<const double> answer);
  [[nodiscard]] bool narrow();
  void search_line();
  void ask_line(std::vector<double> steps);
  void take_line(std::span<const double> answer);

  const Round* round_;
  Settings settings_;
  Query query_;
  std::vector<double> weights_;
  double width_;
  double hessian_width_ = 0;
  std::vector<double> gradient_;
  std::vector<double> width_derivative_;
  std::vector<double> diagonal_;  ///< Of the Hessian, unless that is factored.
  double intercept_pivot_ = 0;
  std::vector<double> direction_;
  ConjugateGradients conjugate_;
  double descent_ = 0;
  int refinements_ = 0;
  double row_gap_ = 0;
  double marked_gap_ = infinity;
  int stalled_steps_ = 0;
  bool has_tried_flat_ = false;
  std::vector<double> best_;
  FitReport report_;  ///< Of the clipped targets.
  UnclippedGap unclipped_;
  std::optional<Stop> stop_;
};

}  // namespace hingewood::linear
