// Exact steps on one dual coefficient at a time, in a random order (Hsieh and others, 2008).
//
// A free intercept is the multiplier of sum_i b_i = 0. It follows each change of that sum as a
// penalised intercept would, and after each sweep moves once more by what is left of the sum.
#include <utility>

#include "core/shuffle.hpp"
#include "linear/solver/methods.hpp"
#include "linear/solver/newton_system.hpp"

namespace hingewood::linear {
namespace {

class CoordinateDescent {
 public:
  CoordinateDescent(const LinearProblem& problem, const LinearSettings& settings,
                    std::span<const double> squared_norms, Iterate& iterate, GapMonitor& monitor)
      : problem_(problem),
        design_(*problem.design),
        settings_(settings),
        squared_norms_(squared_norms),
        weights_(iterate.weights),
        coefficients_(iterate.coefficients),
        iterate_(iterate),
        monitor_(monitor),
        random_(settings.seed) {
    const Intercept& intercept = design_.intercept();
    const double typical_square = design_.typical_square();
    const double free_square = typical_square > 0 ? 0.05 * typical_square : 1;
    intercept_square_ = intercept.is_free ? free_square : intercept.constant * intercept.constant;
  }

  void run() {
    // The dual cannot start from a model, but the model tells which rows matter.
    choose_active(0.1);
    std::ranges::fill(coefficients_, 0);
    std::fill(weights_.begin(), weights_.end() - (design_.intercept().is_free ? 1 : 0), 0);
    // Newton's method takes over, which is the better the sooner if its steps are cheap.
    const bool newton_is_cheap = NewtonSystem::is_direct(design_) || has_many_short_rows(design_);
    int slow_rounds = 0;
    for (int round = 0; round < 200; ++round) {
      const double old_gap = monitor_.gap();
      run_round();
      monitor_.count_step();
      monitor_.evaluate(iterate_);
      const bool is_quick = newton_is_cheap ? monitor_.gap() <= old_gap / 2 : monitor_.has_gained();
      slow_rounds = is_quick ? 0 : slow_rounds + 1;
      if (monitor_.is_over() || slow_rounds == (newton_is_cheap ? 1 : 4)) return;
      choose_active(violation_);
    }
  }

 private:
  /// How far the residual would have to move before the row's coefficient wanted to leave its
  /// bound. Zero or less if it is not at one.
  [[nodiscard]] double clearance(std::size_t row, double residual) const {
    const double coefficient = coefficients_[row];
    if (coefficient == 0) {
      constexpr double far = std::numeric_limits<double>::max();
      return problem_.epsilon + std::min(problem_.above[row] > 0 ? -residual : far,
                                         problem_.below[row] > 0 ? residual : far);
    }
    if (std::abs(coefficient) < problem_.cap() * problem_.cost(row, coefficient)) return 0;
    return (coefficient > 0 ? residual : -residual) - problem_.epsilon;
  }

  void choose_active(double reach) {
    active_.clear();
    for (std::size_t row = 0; row < problem_.rows(); ++row) {
      if (clearance(row, monitor_.residuals()[row]) <= reach) active_.push_back(row);
    }
  }

  /// Sweeps until the rows that are active seem solved, or for a few passes' worth of work.
  void run_round() {
    const auto budget = static_cast<std::size_t>(5 * problem_.rows());
    for (std::size_t visits = 0; visits < budget && !settings_.deadline->has_passed();) {
      visits += active_.size() + 1;
      const double row_gap = sweep();
      if (row_gap <= 0.7 * monitor_.aim() * dual_objective_) return;
    }
  }

  /// Returns the sum of the rows' gaps, each as it was when the row's turn came.
  double sweep() {
    shuffle(active_, random_);
    const double reach = 0.2 * std::exchange(violation_, 0);
    double row_gap = 0;
    std::size_t kept = 0;
    for (std::size_t turn = 0; turn < active_.size(); ++turn) {
      if (turn % 256 == 0) settings_.context->throw_if_cancelled();
      const std::size_t row = active_[turn];
      const double residual = problem_.targets[row] - design_.dot(row, weights_);
      const double clear = clearance(row, residual);
      if (clear <= reach) active_[kept++] = row;
      if (clear <= 0) row_gap += update(row, residual);
    }
    active_.resize(kept);
    if (design_.intercept().is_free) weights_.back() += intercept_square_ * sum_;
    return row_gap;
  }

  /// Returns the row's gap before the step.
  double update(std::size_t row, double residual) {
    const double old = coefficients_[row];
    const double square = std::max(squared_norms_[row] + intercept_square_, 1e-100);
    const double numerator = residual + (square * old);
    const double cost = problem_.cost(row, numerator);
    double fresh = 0;
    if (cost > 0 && std::abs(numerator) > problem_.epsilon) {
      const double size =
          (std::abs(numerator) - problem_.epsilon) / (square + (problem_.softness() / cost));
      fresh = std::copysign(std::min(size, problem_.cap() * cost), numerator);
    }
    const double change = fresh - old;
    if (change != 0) {
      const double intercept = weights_.back();
      design_.add_row(row, change, weights_);
      if (design_.intercept().is_free) weights_.back() = intercept + (intercept_square_ * change);
      coefficients_[row] = fresh;
      sum_ += change;
      violation_ = std::max(violation_, std::abs(change) * square);
      dual_objective_ += (change * (residual - (change * square / 2))) - dual_penalty(row, fresh) +
                         dual_penalty(row, old);
    }
    return std::abs(problem_.loss(row, residual) - (old * residual) + dual_penalty(row, old));
  }

  [[nodiscard]] double dual_penalty(std::size_t row, double coefficient) const {
    if (coefficient == 0) return 0;
    const double size = std::abs(coefficient);
    return size * (problem_.epsilon +
                   (problem_.softness() * size / (2 * problem_.cost(row, coefficient))));
  }

  const LinearProblem& problem_;
  const Design& design_;
  const LinearSettings& settings_;
  std::span<const double> squared_norms_;
  std::vector<double>& weights_;
  std::vector<double>& coefficients_;
  const Iterate& iterate_;
  GapMonitor& monitor_;
  Random random_;
  std::vector<std::size_t> active_;
  double intercept_square_;
  double sum_ = 0;
  double dual_objective_ = 0;                              ///< An estimate.
  double violation_ = std::numeric_limits<double>::max();  ///< The largest of the last sweep.
};

}  // namespace

void run_coordinate_descent(const LinearProblem& problem, const LinearSettings& settings,
                            std::span<const double> squared_norms, Iterate& iterate,
                            GapMonitor& monitor) {
  CoordinateDescent(problem, settings, squared_norms, iterate, monitor).run();
}

}  // namespace hingewood::linear
