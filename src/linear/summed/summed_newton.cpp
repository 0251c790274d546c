// With the corners rounded, a row's dual coefficient follows from its residual, so the rows need
// keep nothing between rounds. The duality gap then has two parts: the rounding, which only a
// narrower width lessens, and the gradient, which Newton's steps remove.
#include "linear/summed/summed_newton.hpp"

#include <utility>

namespace hingewood::linear {
namespace {

std::vector<double> evenly(double low, double high) {
  constexpr int intervals = 12;
  std::vector<double> steps;
  for (int index = 0; index <= intervals; ++index)
    steps.push_back(std::lerp(low, high, static_cast<double>(index) / intervals));
  return steps;
}

}  // namespace

SummedNewton::SummedNewton(const Round& round, const Settings& settings, std::vector<double> start)
    : round_(&round),
      settings_(settings),
      weights_(std::move(start)),
      width_(settings.first_width),
      best_(weights_) {
  start_afresh();
}

void SummedNewton::start_afresh() {
  report_ = {.objective = infinity, .iterations = report_.iterations};
  unclipped_ = {};
  marked_gap_ = infinity;
  stop_.reset();
  ask_derivatives(0.3 * settings_.total_cost / width_);
}

void SummedNewton::tell(std::span<const double> answer) {
  if (query_.kind == QueryKind::derivatives) {
    take_derivatives(answer);
  } else if (query_.kind == QueryKind::product) {
    take_product(answer);
  } else {
    take_line(answer);
  }
}

/// `curvatures` is about their sum over the rows.
void SummedNewton::ask_derivatives(double curvatures) {
  query_ = {.kind = QueryKind::derivatives,
            .sides = settings_.sides,
            .width = width_,
            .sampling = curvatures > 0 ? settings_.hessian_rows / curvatures : 0,
            .weights = weights_};
}

void SummedNewton::take_derivatives(std::span<const double> answer) {
  evaluate(answer);
  stop_ = reason_to_stop();
  if (stop_) return;
  ++report_.iterations;
  const std::size_t columns = weights_.size();
  const auto vectors = answer.subspan(answer::derivatives_size);
  gradient_ = settings_.penalty.times(weights_);
  add_scaled(gradient_, -1, vectors);
  add_scaled(gradient_, -1, vectors.subspan(columns));
  const auto width_derivative = vectors.subspan(2 * columns, columns);
  width_derivative_.assign(width_derivative.begin(), width_derivative.end());
  const auto hessian = vectors.subspan(3 * columns);
  hessian_width_ = width_;
  // Without curvature nothing would hold a free intercept.
  intercept_pivot_ = settings_.penalty.frees_intercept && hessian.back() > 1e-100 ? 0 : 1;
  if (round_->is_direct) {
    solve_directly(hessian);
  } else {
    diagonal_.assign(hessian.begin(), hessian.end());
    begin_products();
  }
}

void SummedNewton::evaluate(std::span<const double> answer) {
  const std::vector<double> penalty_gradient = settings_.penalty.times(weights_);
  const double objective = (inner_product(weights_, penalty_gradient) / 2) + answer[answer::loss];
  row_gap_ = answer[answer::row_gap];
  if (objective <= report_.objective) {
    const auto count = [&](std::size_t place) { return static_cast<std::size_t>(answer[place]); };
    best_ = weights_;
    report_.objective = objective;
    unclipped_.added_loss = answer[answer::clipped_loss];
    unclipped_.reached = count(answer::reached);
    report_.margin =
        1 / std::sqrt(inner_product(std::span(weights_).first(penalty_gradient.size() - 1),
                                    penalty_gradient));
    report_.counts = {count(answer::on_margin), count(answer::inside), count(answer::wrong_side)};
  }

  const auto sums_of = [&](std::size_t side) -> SideSums {
    return {answer[answer::mass + side], answer[answer::linear_term + side],
            answer[answer::quadratic_term + side]};
  };
  BalancedPoint point({sums_of(0), sums_of(1)}, settings_.penalty.frees_intercept);
  std::vector<double> combination(weights_.size());
  for (const std::size_t side : {0, 1}) {
    add_scaled(combination, point.factors[side],
               answer.subspan(answer::derivatives_size + (side * weights_.size())));
  }
  point.quadratic_term += settings_.penalty.conjugate(std::move(combination));
  const double bound = point.value(point.best_multiple(1));
  if (bound > report_.dual_objective) report_.dual_objective = bound;
  report_.dual_objective = std::min(report_.dual_objective, report_.objective);
  unclipped_.bound =
      std::max(unclipped_.bound, point.best_value_with({answer[answer::clipped_linear_term],
                                                        answer[answer::clipped_linear_term + 1]}));
  report_.converged = unclipped_.larger_gap(report_) <= settings_.tolerance;
}

std::optional<Stop> SummedNewton::reason_to_stop() {
  if (report_.converged) return Stop::converged;
  if (report_.iterations >= settings_.step_limit) return Stop::step_limit;
  if (report_.iterations > 0 && settings_.deadline->has_passed()) return Stop::time_limit;
  const double gap = report_.objective - report_.dual_objective;
  stalled_steps_ = gap < 0.99 * marked_gap_ ? 0 : stalled_steps_ + 1;
  if (stalled_steps_ == 0) marked_gap_ = gap;
  return stalled_steps_ < 50 ? std::nullopt : std::optional(Stop::precision);
}

void SummedNewton::solve_directly(std::span<const double> triangle) {
  const PenaltyMatrix* matrix = settings_.penalty.matrix;
  const std::size_t columns = weights_.size();
  const std::size_t side = padded_side(columns);
  Buffer<double> square;
  square.assign(side * side, 0);
  if (matrix != nullptr) std::ranges::copy(matrix->square, square.data());
  for (std::size_t line = 0; line < columns; ++line) {
    add_scaled({&square[line * (side + 1)], columns - line}, 1, triangle);
    triangle = triangle.subspan(columns - line);
  }
  std::vector<double> diagonal(columns, matrix == nullptr ? 1 : 0);
  diagonal.back() = intercept_pivot_;
  Cholesky cholesky;
  // Pivots that are lost in rounding would give a wild direction, and damping only a shorter one.
  for (double damping = 1e-14;
       !cholesky.factor({square.data(), square.size()}, 1, diagonal) && damping < 1e-6;) {
    damping *= 30;
    for (std::size_t line = 0; line < columns; ++line) square[line * (side + 1)] *= 1 + damping;
  }
  do {
    direction_.assign(columns, 0);
    add_scaled(direction_, -1, gradient_);
    cholesky.solve(direction_);
  } while (narrow());
  search_line();
}

void SummedNewton::begin_products() {
  direction_.assign(weights_.size(), 0);
  conjugate_ = {.residual = direction_};
  add_scaled(conjugate_.residual, -1, gradient_);
  ask_product();
}

void SummedNewton::ask_product() {
  std::vector<double> scaled = conjugate_.residual;
  for (std::size_t column = 0; column < scaled.size(); ++column) {
    // The whole diagonal would spoil the cluster of eigenvalues that the penalty gives wide data.
    const double penalty = column + 1 < scaled.size() ? 1 : intercept_pivot_;
    scaled[column] /= penalty + (0.01 * diagonal_[column]);
  }
  if (!conjugate_.next_search(scaled, 0.01, *settings_.deadline)) {
    narrow() ? begin_products() : search_line();
    return;
  }
  query_ = {.kind = QueryKind::product,
            .sides = settings_.sides,
            .width = hessian_width_,
            .weights = weights_,
            .other = conjugate_.search};
}

void SummedNewton::take_product(std::span<const double> answer) {
  std::vector<double> image = conjugate_.search;
  image.back() *= intercept_pivot_;
  add_scaled(image, 1, answer);
  conjugate_.step(image, direction_) ? ask_product() : search_line();
}

/// If the direction promises less than the rounding costs, lessens the width, and makes the
/// gradient the one that is predicted there. The caller then finds the direction again.
bool SummedNewton::narrow() {
  const double allowed = 0.5 * settings_.tolerance * report_.objective;
  const bool is_solved = -inner_product(gradient_, direction_) < row_gap_;
  if (width_ < 1e-15 * settings_.first_width || width_ == 0 || width_ != hessian_width_ ||
      row_gap_ <= allowed || !is_solved)
    return false;
  width_ /= std::clamp(1.3 * std::sqrt(row_gap_ / allowed), 1.5, 3.0);
  stalled_steps_ = 0;
  add_scaled(gradient_, hessian_width_ - width_, width_derivative_);
  return true;
}

void SummedNewton::search_line() {
  if (!std::isfinite(inner_product(gradient_, direction_))) stop_ = Stop::precision;
  refinements_ = 0;
  ask_line({0, 0.003, 0.03, 0.12, 0.3, 0.55, 0.8, 1, 1.3, 2, 4});
}

void SummedNewton::ask_line(std::vector<double> steps) {
  query_ = {.kind = QueryKind::line,
            .sides = settings_.sides,
            .width = width_,
            .weights = weights_,
            .other = direction_,
            .steps = std::move(steps)};
}

void SummedNewton::take_line(std::span<const double> answer) {
  const std::vector<double> penalty_gradient = settings_.penalty.times(direction_);
  const double first_slope = inner_product(weights_, penalty_gradient);
  const double penalty_curvature = inner_product(direction_, penalty_gradient);
  const std::vector<double> steps = query_.steps;
  const auto at = [&](std::size_t index, answer::Line sum) {
    return answer[(index * answer::line_size) + sum];
  };
  const auto slope = [&](std::size_t index) {
    return first_slope + (steps[index] * penalty_curvature) - at(index, answer::descent);
  };
  if (refinements_ == 0) descent_ = -slope(0);
  std::size_t high = 0;
  while (high + 1 < steps.size() && slope(high) < 0) ++high;
  double step = steps[high];
  if (high > 0 && slope(high) > 0) {
    const std::size_t low = high - 1;
    const double secant = (slope(high) - slope(low)) / (steps[high] - steps[low]);
    step -= slope(high) / secant;
    // How far the slope there is from zero, if it goes on as at either end.
    const auto error = [&](std::size_t end) {
      const double tangent = penalty_curvature + at(end, answer::curvature);
      return std::abs((tangent - secant) * (step - steps[end]));
    };
    if (std::max(error(low), error(high)) > 0.25 * descent_ && ++refinements_ <= 6) {
      ask_line(evenly(steps[low], steps[high]));
      return;
    }
  } else if (slope(high) < -0.5 * descent_ && high > 0 && ++refinements_ <= 6) {
    ask_line(evenly(step, 25 * step));
    return;
  }
  add_scaled(weights_, step, direction_);
  // If a constant fits every row within epsilon, steps only approach the optimum, which is zero.
  const bool seems_flat = round_->epsilon > 0 && report_.dual_objective == 0 &&
                          report_.objective < 1e-12 * settings_.total_cost * round_->epsilon;
  if (seems_flat && !std::exchange(has_tried_flat_, true))
    std::fill(weights_.begin(), weights_.end() - 1, 0);
  // A short step so near the optimum, or after so little gain, means that the sample misled.
  if (step < 0.6 &&
      (descent_ < 0.1 * settings_.tolerance * report_.objective || stalled_steps_ > 6))
    settings_.hessian_rows *= 1.5;
  ask_derivatives(at(high, answer::row_curvatures));
}

}  // namespace hingewood::linear
