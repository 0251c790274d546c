// Newton's method for the L1 penalty, which is linear as long as no weight changes its sign.
//
// A step moves the weights that are not zero and the few that most want to leave it, and stops at
// zero each that would cross. The penalty starts high and falls to its true level, so that weights
// enter a few at a time.

#include "linear/solver/methods.hpp"
#include "linear/solver/newton_system.hpp"
#include "linear/solver/smooth_loss.hpp"

namespace hingewood::linear {
namespace {

constexpr double fixed = infinity;

constexpr double least_damping = 1e-13;

class OrthantNewton {
 public:
  OrthantNewton(const LinearProblem& problem, const LinearSettings& settings, Iterate& iterate,
                GapMonitor& monitor)
      : problem_(problem),
        design_(*problem.design),
        iterate_(iterate),
        weights_(iterate.weights),
        monitor_(monitor),
        loss_{&problem},
        system_(design_, *settings.deadline),
        curvatures_(problem.rows()),
        changes_(problem.rows()),
        steepest_descent_(design_.columns()),
        diagonal_(design_.columns()) {}

  void run() {
    evaluate();
    for (std::size_t column = 0; column < weights_.size(); ++column) {
      level_ =
          std::max(level_, design_.penalty(column) * std::abs(monitor_.combination()[column]) / 4);
    }
    int steps_at_level = 0;
    int stalls = 0;
    while (!monitor_.is_over() && stalls < (monitor_.has_converged() ? 3 : 20)) {
      system_.update(curvatures_);
      choose_columns();
      const double descent = find_direction();
      monitor_.count_step();
      const bool is_flat = !(descent > 1e-13 * monitor_.objective());
      if (descent > 0 && std::isfinite(descent)) advance(descent);
      if (is_flat && level_ == 1) refine_coefficients();
      evaluate();
      const double size = level_ * penalty(weights_);
      stalls = level_ == 1 && is_flat && !monitor_.has_gained() ? stalls + 1 : 0;
      if (level_ > 1 && (!(descent > 0.01 * size) || ++steps_at_level == 10)) {
        level_ = std::max(1.0, level_ / 4);
        steps_at_level = 0;
      }
    }
  }

 private:
  void evaluate() {
    design_.multiply(design_.all_rows(), weights_, changes_);
    std::ranges::transform(problem_.targets, changes_, changes_.begin(), std::minus());
    loss_.differentiate(changes_, iterate_.coefficients, curvatures_);
    monitor_.evaluate(iterate_);
  }

  /// Takes Newton steps in the coefficients alone, for the sake of the lower bound. If the penalty
  /// is lost beside the loss they aim at sum_i b_i x_i = 0, which leaves the most room for
  /// rounding.
  void refine_coefficients() {
    evaluate();
    system_.update(curvatures_);
    const bool ignores_penalty = penalty(weights_) < 0.1 * monitor_.aim() * monitor_.objective();
    for (int pass = 0; pass < 3; ++pass) {
      for (std::size_t column = 0; column < weights_.size(); ++column) {
        const bool is_fixed = !ignores_penalty && weights_[column] == 0 && side(column) != 0;
        diagonal_[column] = is_fixed ? fixed : least_damping * system_.squares()[column];
        direction_[column] = monitor_.combination()[column] - (ignores_penalty ? 0 : side(column));
      }
      system_.solve(loss_.steepness(), diagonal_, 1e-3, direction_);
      if (!std::isfinite(inner_product(direction_, direction_))) return;
      loss_.extrapolate(direction_, curvatures_, iterate_.coefficients);
      monitor_.evaluate(iterate_);
    }
  }

  [[nodiscard]] double penalty(std::span<const double> weights) const {
    double sum = 0;
    for (std::size_t column = 0; column < weights.size(); ++column)
      sum += design_.penalty(column) * std::abs(weights[column]);
    return sum;
  }

  /// The sign that a weight has, or would like to take.
  [[nodiscard]] double side(std::size_t column) const {
    return std::copysign(design_.penalty(column),
                         weights_[column] != 0 ? weights_[column] : monitor_.combination()[column]);
  }

  /// Sets the steepest way down, and holds the weights that are to stay at zero.
  void choose_columns() {
    std::vector<std::pair<double, std::size_t>> entering;
    std::size_t support = 0;
    for (std::size_t column = 0; column < weights_.size(); ++column) {
      const double descent = steepest_descent_[column] =
          monitor_.combination()[column] - (level_ * side(column));
      const double square = system_.squares()[column];
      // A column that no curved row has must still move by a finite amount.
      diagonal_[column] =
          square > 0 ? damping_ * square : level_ / std::max(std::abs(weights_[column]), 1e-100);
      if (weights_[column] != 0 || side(column) == 0) {
        ++support;
      } else if (descent * side(column) > 0) {
        entering.emplace_back(-descent * descent / square, column);
      } else {
        diagonal_[column] = fixed;
      }
    }
    std::ranges::sort(entering);
    for (std::size_t rank = 10 + (support / 2); rank < entering.size(); ++rank)
      diagonal_[entering[rank].second] = fixed;
  }

  /// Returns how fast the objective falls along the direction.
  double find_direction() {
    constexpr int most_solves = 4;
    for (int solves = 0; solves < most_solves; ++solves) {
      direction_ = steepest_descent_;
      system_.solve(loss_.steepness(), diagonal_, 0.05, direction_);
      bool is_consistent = true;
      for (std::size_t column = 0; column < weights_.size(); ++column) {
        if (weights_[column] != 0 || direction_[column] * side(column) >= 0) continue;
        direction_[column] = 0;
        diagonal_[column] = fixed;
        is_consistent = false;
      }
      if (is_consistent) break;
    }
    return inner_product(steepest_descent_, direction_);
  }

  /// The step at which a weight reaches zero.
  [[nodiscard]] double crossing(std::size_t column) const {
    return direction_[column] * side(column) < 0 ? -weights_[column] / direction_[column] : fixed;
  }

  [[nodiscard]] std::vector<double> weights_at(double step) const {
    std::vector<double> moved(weights_.size());
    for (std::size_t column = 0; column < moved.size(); ++column) {
      if (step < crossing(column)) moved[column] = weights_[column] + (step * direction_[column]);
    }
    return moved;
  }

  [[nodiscard]] double objective(std::span<const double> weights) {
    design_.multiply(design_.all_rows(), weights, changes_);
    double sum = level_ * penalty(weights);
    for (std::size_t row = 0; row < problem_.rows(); ++row)
      sum += problem_.loss(row, problem_.targets[row] - changes_[row]);
    return sum;
  }

  void advance(double descent) {
    double first_crossing = std::numeric_limits<double>::max();
    double slope = 0;
    for (std::size_t column = 0; column < weights_.size(); ++column) {
      first_crossing = std::min(first_crossing, crossing(column));
      slope += level_ * side(column) * direction_[column];
    }
    design_.multiply(design_.all_rows(), direction_, changes_);
    double step =
        loss_.search_line(monitor_.residuals(), changes_, {slope, 0}, descent, first_crossing);
    if (step == first_crossing && step < 1) {
      // Longer steps bend at zero, and drop several weights at once.
      const double to_beat = objective(weights_at(step));
      for (int halvings = 0; halvings < 10; ++halvings) {
        const double longer = std::ldexp(1.0, -halvings);
        if (longer <= step) break;
        if (objective(weights_at(longer)) < to_beat) step = longer;
      }
    }
    weights_ = weights_at(step);
    damping_ = std::clamp(damping_ * (step < 0.25 ? 4 : 0.1), least_damping, 1.0);
  }

  const LinearProblem& problem_;
  const Design& design_;
  Iterate& iterate_;
  std::vector<double>& weights_;
  GapMonitor& monitor_;
  SmoothLoss loss_;
  NewtonSystem system_;
  std::vector<double> curvatures_;
  std::vector<double> changes_;
  std::vector<double> steepest_descent_;
  std::vector<double> diagonal_;
  std::vector<double> direction_;
  double level_ = 1;  ///< The factor on the penalty.
  double damping_ = 1e-4;
};

}  // namespace

void run_orthant_newton(const LinearProblem& problem, const LinearSettings& settings,
                        Iterate& iterate, GapMonitor& monitor) {
  OrthantNewton(problem, settings, iterate, monitor).run();
}

}  // namespace hingewood::linear
