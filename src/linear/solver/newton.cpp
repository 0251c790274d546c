// The method of multipliers, with Newton's method inside.
//
// A stage minimises the objective with each corner spread over `width`, and each row's residual
// shifted by width * b_i / cost_i. That equals a proximal step on the dual from the coefficients b,
// so the stages converge to the true optimum while the width is still far from zero. Only rows
// within the spread have curvature, and few of them change from one step to the next.
#include <utility>

#include "linear/solver/methods.hpp"
#include "linear/solver/newton_system.hpp"
#include "linear/solver/smooth_loss.hpp"

namespace hingewood::linear {
namespace {

class Newton {
 public:
  Newton(const LinearProblem& problem, const LinearSettings& settings, Iterate& iterate,
         GapMonitor& monitor)
      : problem_(problem),
        design_(*problem.design),
        iterate_(iterate),
        monitor_(monitor),
        loss_{&problem},
        system_(design_, *settings.deadline),
        list_(problem.rows()),
        shifts_(problem.rows()),
        residuals_(problem.rows()),
        curvatures_(problem.rows()),
        scratch_(problem.rows()),
        gradient_(design_.columns()),
        diagonal_(design_.columns()),
        typical_cost_(problem.typical_cost()) {
    for (std::size_t column = 0; column < diagonal_.size(); ++column)
      diagonal_[column] = design_.penalty(column);
  }

  void run(bool is_near) {
    begin_stage(first_width(is_near), true);
    bool finishing = false;
    int stalls = 0;
    while (true) {
      const std::int64_t first_step = monitor_.steps();
      const bool solved = solve_stage(finishing);
      monitor_.evaluate(iterate_);
      stalls = monitor_.has_gained() ? 0 : stalls + 1;
      if (monitor_.is_over() || stalls >= (monitor_.has_converged() ? 3 : 12)) return;
      // Once the coefficients suit the residuals, all that is missing is w = sum_i b_i x_i.
      const double size = std::isinf(monitor_.objective()) ? 0 : monitor_.objective();
      finishing = loss_.width == 0 || monitor_.row_gap() <= 0.7 * monitor_.aim() * size;
      // Conjugate gradients can fall far behind, and then a narrower spread only makes them slower.
      const bool lags = !NewtonSystem::is_direct(design_) &&
                        monitor_.row_gap() < 0.05 * (size - monitor_.bound());
      if ((finishing || lags) && !solved && stalls < 2) {
        begin_stage(loss_.width, false);
      } else if (finishing) {
        // Rounding is in the way, and a narrow spread magnifies it.
        refine_coefficients();
        if (monitor_.is_over()) return;
        begin_stage(4 * loss_.width, true);
      } else {
        const double narrowing = monitor_.steps() - first_step <= 2 ? 5 : 3;
        begin_stage(loss_.width / narrowing, true);
      }
    }
  }

 private:
  [[nodiscard]] double first_width(bool is_near) const {
    if (problem_.shape == Shape::logistic) return 0;
    // Newton's method is slow when the loss is far stiffer than the penalty, so begin softer.
    const double stiffness = typical_cost_ * design_.typical_square();
    const double soft_enough = stiffness / 1e5;
    if (problem_.shape == Shape::hard_margin) return stiffness > 0 ? stiffness / 100 : 1;
    if (problem_.shape == Shape::squared) return soft_enough > 1 ? soft_enough : 0;
    double spread = 0;
    for (const double target : problem_.targets) spread += std::abs(target) / problem_.rows();
    return std::max(spread * (is_near ? 0.3 : 1), soft_enough);
  }

  /// Starts from the monitor's fresh sums, which clears the rounding that updates have gathered.
  void begin_stage(double width, bool move_centre) {
    loss_.width = width < 0.1 * problem_.softness() ? 0 : width;
    const auto residuals = monitor_.residuals();
    // Rows aim just inside a tube, so that rounding cannot push them out of it.
    const double inset = std::min(monitor_.noise(), problem_.epsilon);
    for (std::size_t row = 0; row < problem_.rows(); ++row) {
      if (move_centre) {
        const double its_share = share(row);
        shifts_[row] =
            (loss_.width * its_share) + (its_share == 0 ? 0 : std::copysign(inset, its_share));
      }
      residuals_[row] = residuals[row] + shifts_[row];
    }
    read_gradient(iterate_.weights);
    differentiate();
  }

  void read_gradient(std::span<const double> weights) {
    for (std::size_t column = 0; column < gradient_.size(); ++column) {
      gradient_[column] =
          (design_.penalty(column) * weights[column]) - monitor_.combination()[column];
    }
  }

  /// Takes Newton steps in the coefficients alone, for the sake of the lower bound.
  void refine_coefficients() {
    std::vector<double> weights = iterate_.weights;
    system_.update(curvatures_);
    for (int pass = 0; pass < 3; ++pass) {
      read_gradient(weights);
      if (!std::isfinite(find_direction())) return;
      add_scaled(weights, 1, direction_);
      loss_.extrapolate(direction_, curvatures_, iterate_.coefficients);
      monitor_.evaluate(iterate_);
    }
  }

  /// A row's coefficient in units of its cost.
  [[nodiscard]] double share(std::size_t row) const {
    const double coefficient = iterate_.coefficients[row];
    return coefficient / (problem_.cost(row, coefficient) + std::numeric_limits<double>::min());
  }

  void differentiate() {
    loss_.differentiate(residuals_, scratch_, curvatures_);
    const Terms changes = list_.collect(problem_.rows(), [&](std::size_t row) {
      return iterate_.coefficients[row] - scratch_[row];
    });
    design_.add_rows(changes, gradient_);
    std::swap(iterate_.coefficients, scratch_);
  }

  /// Returns true if it reached the stage's minimum, and false if it only came near enough.
  bool solve_stage(bool finishing) {
    const bool is_exact = NewtonSystem::is_direct(design_) && problem_.shape != Shape::logistic;
    const double distance = std::min(monitor_.objective() - monitor_.bound(), monitor_.objective());
    const double enough = 0.05 * std::min(distance, monitor_.row_gap());
    double best_gain = 0;
    double step = 0;
    while (!monitor_.limit()) {
      if (system_.update(curvatures_) == 0 && step == 1 && is_exact) return true;
      const double descent = find_direction();
      monitor_.count_step();
      if (descent <= 0 || !std::isfinite(descent)) return true;
      step = advance(descent);
      const double gain = step * descent / 2;
      best_gain = std::max(best_gain, gain);
      if (descent <= 1e-24 * monitor_.bound() || step == 0) return true;
      if (finishing || loss_.width == 0) {
        const double mismatch = inner_product(gradient_, gradient_) / 2;
        if (mismatch <= 0.2 * monitor_.aim() * monitor_.bound() || descent < 1e-4 * best_gain)
          return false;
      } else if (descent < std::min(enough, best_gain)) {
        return false;
      }
    }
    return false;
  }

  /// Returns how fast the objective falls along the direction.
  double find_direction() {
    if (design_.intercept().is_free) {
      // With no row in the spread nothing holds the intercept, so pretend that one row does.
      const bool is_loose = !(system_.squares().back() > 1e-12 * typical_cost_);
      diagonal_.back() =
          is_loose && problem_.shape != Shape::logistic ? typical_cost_ * loss_.steepness() : 0;
    }
    direction_ = gradient_;
    system_.solve(loss_.steepness(), diagonal_, 0.1, direction_);
    for (double& value : direction_) value = -value;
    return -inner_product(gradient_, direction_);
  }

  double advance(double descent) {
    design_.multiply(design_.all_rows(), direction_, scratch_);
    PenaltyLine penalty = {0, 0};
    for (std::size_t column = 0; column < direction_.size(); ++column) {
      penalty.slope += design_.penalty(column) * direction_[column] * iterate_.weights[column];
      penalty.curvature += design_.penalty(column) * direction_[column] * direction_[column];
    }
    const double step = loss_.search_line(residuals_, scratch_, penalty, descent,
                                          std::numeric_limits<double>::max());
    add_scaled(residuals_, -step, scratch_);
    add_scaled(iterate_.weights, step, direction_);
    for (std::size_t column = 0; column < direction_.size(); ++column) {
      gradient_[column] += design_.penalty(column) * step * direction_[column];
    }
    differentiate();
    return step;
  }

  const LinearProblem& problem_;
  const Design& design_;
  Iterate& iterate_;
  GapMonitor& monitor_;
  SmoothLoss loss_;
  NewtonSystem system_;
  TermList list_;
  std::vector<double> shifts_;
  std::vector<double> residuals_;  ///< With their shifts.
  std::vector<double> curvatures_;
  std::vector<double> scratch_;
  std::vector<double> gradient_;
  std::vector<double> diagonal_;
  std::vector<double> direction_;
  double typical_cost_;
};

}  // namespace

void run_newton(const LinearProblem& problem, const LinearSettings& settings, bool is_near,
                Iterate& iterate, GapMonitor& monitor) {
  Newton(problem, settings, iterate, monitor).run(is_near);
}

}  // namespace hingewood::linear
