#include "linear/solver/gap_monitor.hpp"

#include <array>
#include <utility>

namespace hingewood::linear {
namespace {

constexpr double rounding = std::numeric_limits<double>::epsilon();

bool is_small(const Design& design) {
  const double columns = design.columns();
  return (design.rows() * design.typical_cells()) + (columns * columns * columns / 30) <= 2e4;
}

/// The root mean square of each column.
std::vector<double> column_sizes(const Design& design) {
  std::vector<double> sizes(design.columns());
  design.add_squares({design.all_rows(), std::vector<double>(design.rows(), 1.0 / design.rows())},
                     sizes);
  for (double& size : sizes) size = std::sqrt(size);
  return sizes;
}

}  // namespace

GapMonitor::GapMonitor(const LinearProblem& problem, const LinearSettings& settings)
    : problem_(&problem),
      settings_(&settings),
      aim_(settings.polishes && is_small(*problem.design) ? std::min(settings.tolerance, 1e-14)
                                                          : settings.tolerance),
      residuals_(problem.rows()),
      combination_(problem.design->columns()),
      magnitudes_(combination_),
      list_(problem.rows()),
      best_{combination_, residuals_} {
  if (problem.shape == Shape::hard_margin) column_sizes_ = column_sizes(*problem.design);
  problem.design->add_row(0, 1, magnitudes_);
  const auto centre = problem.design->centre();
  for (std::size_t column = 0; column < centre.size(); ++column)
    magnitudes_[column] = std::abs(magnitudes_[column]) + std::abs(centre[column]);
}

double GapMonitor::gap() const {
  if (std::isinf(objective_)) return 1;
  return unclipped_.larger_gap(
      {.objective = objective_, .dual_objective = std::min(bound_, objective_)});
}

std::optional<Stop> GapMonitor::limit() const {
  settings_->context->throw_if_cancelled();
  if (steps_ >= settings_->step_limit) return Stop::step_limit;
  // One step is always taken, so that the model is of some use.
  if (steps_ > 0 && settings_->deadline->has_passed()) return Stop::time_limit;
  return std::nullopt;
}

bool GapMonitor::has_gained() {
  const double distance = objective_ - bound_;
  const double fall = std::exchange(old_objective_, objective_) - objective_;
  const double rise = bound_ - std::exchange(old_bound_, bound_);
  return fall > 0.01 * distance || rise > 0.01 * std::min(distance, bound_);
}

void GapMonitor::evaluate(const Iterate& iterate) {
  evaluate_model(iterate);
  evaluate_coefficients(iterate.coefficients);

  if (gap() < 1)
    settings_->on_progress(has_converged() ? 1 : std::log(gap()) / std::log(settings_->tolerance));
}

void GapMonitor::offer(std::span<const double> weights, double scale, double objective) {
  // Near the optimum the objective is flat to rounding, and the later model is the nearer one.
  if (!(objective <= objective_ * (1 + (16 * rounding)))) return;
  objective_ = objective;
  unclipped_.added_loss = clipped_.loss;
  unclipped_.reached = clipped_.reached;
  std::ranges::transform(weights, best_.weights.begin(),
                         [&](double weight) { return scale * weight; });
}

void GapMonitor::evaluate_model(const Iterate& iterate) {
  const LinearProblem& problem = *problem_;
  const Design& design = *problem.design;
  if (std::ranges::all_of(iterate.weights, [](double weight) { return weight == 0; })) {
    std::ranges::fill(residuals_, 0);  // Every fit starts here, and a short one feels the pass.
  } else {
    design.multiply(design.all_rows(), iterate.weights, residuals_);
  }
  double loss = 0;
  double paid = 0;
  double shortfall = -1;
  for (std::size_t row = 0; row < problem.rows(); ++row) {
    const double residual = residuals_[row] = problem.targets[row] - residuals_[row];
    const double coefficient = iterate.coefficients[row];
    loss += problem.loss(row, residual);
    paid += (coefficient * residual) - (problem.epsilon * std::abs(coefficient));
    shortfall = std::max(shortfall, problem.targets[row] * residual);
  }
  clipped_ = problem.clipped_sums(residuals_, iterate.coefficients);
  double penalty = 0;
  double reach = std::abs(problem.offset) + std::abs(problem.targets[0]);
  for (std::size_t column = 0; column < design.columns(); ++column) {
    const double size = std::abs(iterate.weights[column]);
    penalty += design.penalty(column) * (problem.has_l1_penalty ? size : size * size / 2);
    reach += size * magnitudes_[column];
  }
  const bool is_hard_margin = problem.shape == Shape::hard_margin;
  row_gap_ = is_hard_margin ? infinity : loss - paid;
  if (problem.shape == Shape::squared) {
    for (std::size_t row = 0; row < problem.rows(); ++row) {
      const double coefficient = iterate.coefficients[row];
      row_gap_ += coefficient * (coefficient / (4 * (problem.cost(row, coefficient) +
                                                     std::numeric_limits<double>::min())));
    }
  }
  noise_ = 8 * rounding * reach;
  const bool separates = problem.has_margin && shortfall + noise_ < 1;
  if (separates) {
    // Scaled up until no row has a loss. At a huge C nothing less will do, not even by rounding.
    const double scale = 1 / (1 - shortfall - noise_);
    const double scaled = penalty * (problem.has_l1_penalty ? scale : scale * scale);
    offer(iterate.weights, scale, scaled);
    row_gap_ = std::min(row_gap_, std::abs(scaled - penalty - paid));
    if (std::abs(shortfall) < noise_) return;
  }
  offer(iterate.weights, 1, is_hard_margin ? infinity : penalty + loss);
}

void GapMonitor::evaluate_coefficients(std::span<const double> coefficients) {
  const LinearProblem& problem = *problem_;
  const Design& design = *problem.design;
  std::array<SideSums, 2> sides;
  std::array<std::vector<double>, 2> sums;
  for (const double sign : {1.0, -1.0}) {
    SideSums& side = sides[sign < 0];
    sums[sign < 0].resize(design.columns());
    const Terms terms = list_.collect(problem.rows(), [&](std::size_t row) {
      return (coefficients[row] + (sign * std::abs(coefficients[row]))) / 2;
    });
    design.add_rows(terms, sums[sign < 0]);
    for (std::size_t index = 0; index < terms.places.size(); ++index) {
      const std::size_t row = terms.places[index];
      const double size = std::abs(terms.scales[index]);
      side.mass += size;
      side.linear_term += size * ((sign * problem.targets[row]) - problem.epsilon);
      if (problem.shape == Shape::squared)
        side.quadratic_term += size * (size / (4 * problem.cost(row, sign)));
    }
  }
  BalancedPoint point(sides, design.intercept().is_free);
  const auto& factors = point.factors;
  double largest = 0;
  bool hulls_touch = problem.shape == Shape::hard_margin && point.linear_term > 0;
  for (std::size_t column = 0; column < design.columns(); ++column) {
    combination_[column] = sums[0][column] + sums[1][column];
    const double sum = design.penalty(column) *
                       std::abs((factors[0] * sums[0][column]) + (factors[1] * sums[1][column]));
    largest = std::max(largest, sum);
    if (!problem.has_l1_penalty) point.quadratic_term += sum * sum / 2;
    hulls_touch = hulls_touch && sum <= 1e-12 * point.linear_term * column_sizes_[column];
  }
  is_infeasible_ = (is_infeasible_ || hulls_touch) && std::isinf(objective_);

  double multiple = problem.shape == Shape::hard_margin ? std::numeric_limits<double>::max() : 1;
  if (problem.has_l1_penalty) multiple = 1 / std::max(largest, 1.0);
  if (problem.shape != Shape::logistic) multiple = point.best_multiple(multiple);
  double bound = point.value(multiple);
  if (problem.shape == Shape::logistic) {
    for (std::size_t row = 0; row < problem.rows(); ++row) {
      const double cost = problem.above[row] + problem.below[row];
      const double factor = multiple * factors[coefficients[row] < 0];
      bound += cost * binary_entropy(factor * std::abs(coefficients[row]) / cost);
    }
  }
  if (!problem.clipped.empty())
    unclipped_.bound = std::max(unclipped_.bound, point.best_value_with(clipped_.linear_terms));
  if (bound > bound_ && std::isfinite(bound) && !hulls_touch) {
    bound_ = bound;
    std::ranges::copy(coefficients, best_.coefficients.begin());
  }
}

}  // namespace hingewood::linear
