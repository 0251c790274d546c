// With the kinks spread over a width, a row's dual coefficient follows from its residual, so the
// rows need keep nothing between rounds. The duality gap then has two parts: the rows within the
// spread, which only a narrower one lessens, and the gradient, which Newton's steps remove.
#include "linear/summed_newton.hpp"

#include <utility>

namespace hingewood {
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
  report_ = {.objective = std::numeric_limits<double>::infinity(),
             .iterations = report_.iterations};
  marked_gap_ = std::numeric_limits<double>::infinity();
  hessian_is_exact_ = false;
  stop_.reset();
  ask_slope(settings_.rows, settings_.rows, {}, 0);
}

double SummedNewton::steepness(double width) const {
  if (round_->shape == Shape::logistic) return 1;
  return 1 / ((round_->shape == Shape::squared ? 0.5 : 0) + width);
}

/// The rows of a Hessian that costs about as much as the rest of a step, yet is a fair estimate.
double SummedNewton::hessian_budget() const {
  const auto columns = static_cast<double>(weights_.size());
  return std::max(8 * columns, 80 * settings_.rows / columns);
}

void SummedNewton::tell(std::span<const double> answer) {
  if (query_.asked == Asked::slope) {
    take_slope(answer);
  } else if (query_.asked == Asked::product) {
    take_product(answer);
  } else {
    take_line(answer);
  }
}

void SummedNewton::ask_slope(double curved, double changed, std::vector<double> old_weights,
                             double old_width) {
  query_ = {.asked = Asked::slope, .sides = settings_.sides, .width = width_, .weights = weights_};
  // Only the exact Hessian brings the gradient down as far as the proof needs.
  const bool finishing =
      report_.iterations > 3 && row_gap_ <= settings_.tolerance * report_.objective;
  if (!settings_.is_direct) {
    query_.hessian = Hessian::diagonal;
  } else if (hessian_is_exact_ && changed + 8 < curved) {
    query_.hessian = Hessian::change;
    query_.other = std::move(old_weights);
    query_.old_width = old_width;
  } else if (!finishing && idle_steps_ < 4 && curved > 2 * hessian_budget()) {
    query_.share = hessian_budget() / curved;
  }
}

void SummedNewton::take_slope(std::span<const double> answer) {
  const std::size_t columns = weights_.size();
  const auto vectors = answer.subspan(answer::slope_size);
  judge(answer);
  stop_ = reason_to_stop();
  if (stop_) {
    hessian_ = {};
    return;
  }
  gradient_ = settings_.penalty.times(weights_);
  add_scaled(gradient_, -1, vectors);
  add_scaled(gradient_, -1, vectors.subspan(columns));
  const auto curved = vectors.subspan(2 * columns, columns);
  curved_sum_.assign(curved.begin(), curved.end());
  keep_hessian(vectors.subspan(3 * columns));
  ++report_.iterations;
  find_direction();
}

void SummedNewton::judge(std::span<const double> answer) {
  const std::vector<double> pulled = settings_.penalty.times(weights_);
  const double objective = (inner_product(weights_, pulled) / 2) + answer[answer::loss];
  row_gap_ = answer[answer::row_gap];
  if (objective <= report_.objective) {
    const auto count = [&](std::size_t place) { return static_cast<std::size_t>(answer[place]); };
    best_ = weights_;
    report_.objective = objective;
    report_.margin =
        1 / std::sqrt(inner_product(std::span(weights_).first(pulled.size() - 1), pulled));
    report_.counts = {count(answer::on_margin), count(answer::inside), count(answer::wrong_side)};
  }

  // As in the referee: the heavier side is shrunk, and then the best multiple is taken.
  const double lighter = std::min(answer[answer::mass], answer[answer::mass + 1]);
  std::vector<double> combination(weights_.size());
  double gain = 0;
  double charge = 0;
  for (const std::size_t side : {0, 1}) {
    const double mass = answer[answer::mass + side];
    const double factor = settings_.penalty.frees_intercept && mass > lighter ? lighter / mass : 1;
    gain += factor * answer[answer::gain + side];
    charge += factor * factor * answer[answer::charge + side];
    add_scaled(combination, factor, answer.subspan(answer::slope_size + (side * weights_.size())));
  }
  charge += settings_.penalty.conjugate(std::move(combination));
  const double multiple = charge > 0 ? std::clamp(gain / (2 * charge), 0.0, 1.0) : 1;
  const double bound = multiple * (gain - (multiple * charge));
  if (bound > report_.dual_objective) report_.dual_objective = bound;
  report_.dual_objective = std::min(report_.dual_objective, report_.objective);
  report_.converged = report_.duality_gap() <= settings_.tolerance;
}

std::optional<Stop> SummedNewton::reason_to_stop() {
  if (report_.converged) return Stop::converged;
  if (report_.iterations >= settings_.step_limit) return Stop::step_limit;
  if (report_.iterations > 0 && settings_.deadline->has_passed()) return Stop::time_limit;
  const double gap = report_.objective - report_.dual_objective;
  idle_steps_ = gap < 0.99 * marked_gap_ ? 0 : idle_steps_ + 1;
  if (idle_steps_ == 0) marked_gap_ = gap;
  return idle_steps_ < 100 ? std::nullopt : std::optional(Stop::precision);
}

void SummedNewton::keep_hessian(std::span<const double> sums) {
  if (query_.hessian == Hessian::change) {
    add_scaled(hessian_, 1, sums);
  } else {
    hessian_.assign(sums.begin(), sums.end());
    hessian_is_exact_ = query_.share == 1 && round_->shape != Shape::logistic;
  }
  hessian_width_ = width_;
}

/// With no row in the spread nothing holds a free intercept, so pretend that one row does.
double SummedNewton::intercept_pivot() const {
  if (!settings_.penalty.frees_intercept) return 1;
  const bool is_loose = !(hessian_.back() > 1e-9 * settings_.typical_cost);
  return is_loose ? settings_.typical_cost * steepness(width_) : 0;
}

void SummedNewton::find_direction() {
  const std::size_t columns = weights_.size();
  direction_.assign(columns, 0);
  if (!settings_.is_direct) {
    conjugate_ = {.residual = direction_, .search = direction_};
    add_scaled(conjugate_.residual, -1, gradient_);
    ask_product();
    return;
  }
  const PenaltyMatrix* matrix = settings_.penalty.matrix;
  const std::size_t side = padded_side(columns);
  Buffer<double> square;
  square.assign(side * side, 0);
  if (matrix != nullptr) std::ranges::copy(matrix->square, square.data());
  std::span<const double> later = hessian_;
  for (std::size_t line = 0; line < columns; ++line) {
    add_scaled({&square[line * (side + 1)], columns - line}, steepness(width_), later);
    later = later.subspan(columns - line);
  }
  std::vector<double> diagonal(columns, matrix == nullptr ? 1 : 0);
  diagonal.back() = intercept_pivot();
  Cholesky cholesky;
  // Rows that were taken out have left their rounding behind.
  if (!cholesky.factor({square.data(), square.size()}, 1, diagonal)) hessian_is_exact_ = false;
  add_scaled(direction_, -1, gradient_);
  cholesky.solve(direction_);
  take_direction();
}

void SummedNewton::ask_product() {
  auto& [residual, search, size, first_size, iterations] = conjugate_;
  std::vector<double> scaled = residual;
  for (std::size_t column = 0; column < scaled.size(); ++column) {
    // The whole diagonal would spoil the cluster of eigenvalues that the penalty gives wide data.
    const double penalty = column + 1 < scaled.size() ? 1 : intercept_pivot();
    scaled[column] /= penalty + (0.01 * steepness(width_) * hessian_[column]);
  }
  const double old_size = std::exchange(size, inner_product(scaled, residual));
  if (iterations == 0) first_size = size;
  if (!(size > 0.01 * first_size) || iterations == 1000 ||
      (iterations > 0 && settings_.deadline->has_passed())) {
    take_direction();
    return;
  }
  if (iterations++ > 0) add_scaled(scaled, size / old_size, search);
  search = std::move(scaled);
  query_ = {.asked = Asked::product,
            .sides = settings_.sides,
            .width = hessian_width_,
            .weights = weights_,
            .other = search};
}

void SummedNewton::take_product(std::span<const double> answer) {
  std::vector<double> image = conjugate_.search;
  image.back() *= intercept_pivot();
  add_scaled(image, steepness(width_), answer);
  const double curvature = inner_product(conjugate_.search, image);
  if (!(curvature > 0)) {
    take_direction();
    return;
  }
  add_scaled(direction_, conjugate_.size / curvature, conjugate_.search);
  add_scaled(conjugate_.residual, -conjugate_.size / curvature, image);
  ask_product();
}

void SummedNewton::take_direction() {
  descent_ = -inner_product(gradient_, direction_);
  if (!std::isfinite(descent_)) {
    stop_ = Stop::precision;
    return;
  }
  const double allowed = 0.5 * settings_.tolerance * report_.objective;
  if (width_ > 0 && width_ == hessian_width_ && row_gap_ > allowed && descent_ < row_gap_) {
    width_ /= std::clamp(1.3 * std::sqrt(row_gap_ / allowed), 2.0, 4.0);
    if (round_->shape == Shape::squared && width_ < 0.05) width_ = 0;
    // Aims at the narrower spread's optimum as if every row stayed on its part of the loss. Taking
    // the rows as they then fall would lose most of those with curvature, to be found one by one.
    add_scaled(gradient_, 1 - (steepness(width_) / steepness(hessian_width_)), curved_sum_);
    find_direction();
    return;
  }
  zooms_ = 0;
  ask_line({0, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1, 1.15, 1.4, 2, 4});
}

void SummedNewton::ask_line(std::vector<double> steps) {
  query_ = {.asked = Asked::line,
            .sides = settings_.sides,
            .width = width_,
            .old_width = hessian_width_,
            .weights = weights_,
            .other = direction_,
            .steps = std::move(steps)};
}

void SummedNewton::take_line(std::span<const double> answer) {
  const std::vector<double> pulled = settings_.penalty.times(direction_);
  const double first_slope = inner_product(weights_, pulled);
  const double bend = inner_product(direction_, pulled);
  const std::vector<double> steps = query_.steps;
  const auto at = [&](std::size_t index, answer::Line sum) {
    return answer[(index * answer::line_size) + sum];
  };
  const auto slope = [&](std::size_t index) {
    return first_slope + (steps[index] * bend) - at(index, answer::pull);
  };
  if (zooms_ == 0) descent_ = -slope(0);
  std::size_t high = 0;
  while (high + 1 < steps.size() && slope(high) < 0) ++high;
  double step = steps[high];
  if (high > 0 && slope(high) > 0) {
    const std::size_t low = high - 1;
    const double secant = (slope(high) - slope(low)) / (steps[high] - steps[low]);
    step -= slope(high) / secant;
    // How far the slope there is from zero, if it goes on as at either end.
    const auto error = [&](std::size_t end) {
      const double tangent = bend + (steepness(width_) * at(end, answer::curvature));
      return std::abs((tangent - secant) * (step - steps[end]));
    };
    if (std::max(error(low), error(high)) > 0.1 * descent_ && ++zooms_ <= 6) {
      ask_line(evenly(steps[low], steps[high]));
      return;
    }
  } else if (slope(high) < -0.5 * descent_ && high > 0 && ++zooms_ <= 6) {
    ask_line(evenly(step, 25 * step));
    return;
  }
  std::vector<double> old_weights = weights_;
  add_scaled(weights_, step, direction_);
  ask_slope(at(high, answer::curved), at(high, answer::changed), std::move(old_weights),
            hessian_width_);
}

}  // namespace hingewood
