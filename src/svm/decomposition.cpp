#include "svm/decomposition.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "svm/certificate.hpp"

namespace hingewood {

template <class Real>
Decomposition<Real>::Decomposition(const DualProblem& problem, DualPoint& point,
                                   const KernelSource<Real>& kernel, const SolverSettings& settings)
    : problem_(&problem),
      point_(&point),
      kernel_(&kernel),
      settings_(&settings),
      active_(problem, point),
      tolerance_(settings.tolerance),
      dual_objective_(certify(problem, point).dual_objective) {
  if (kernel.cost() >= cost_worth_caching)
    cache_.emplace(kernel, problem.size(), settings.cache_bytes);
}

template <class Real>
Stop Decomposition<Real>::advance(std::int64_t step_limit) {
  const Stop stop = run_rounds(step_limit);
  active_.publish();
  return stop;
}

template <class Real>
Stop Decomposition<Real>::run_rounds(std::int64_t step_limit) {
  while (true) {
    settings_->context->throw_if_cancelled();
    const Slopes slopes = active_.slopes();
    const double violation = slopes.violation();
    if (violation <= tolerance_ && gap_is_closed(violation)) {
      if (!active_.has_sleepers()) return Stop::converged;
      wake_and_shrink();
      continue;
    }
    if (steps_ >= step_limit) return Stop::step_limit;
    if (steps_ > 0 && settings_->deadline.has_passed()) return Stop::time_limit;
    report_progress(violation);
    if (settings_->shrinking) shrink_if_worthwhile(slopes);
    if (!run_round(slopes, step_limit)) return Stop::precision;
  }
}

template <class Real>
bool Decomposition<Real>::gap_is_closed(double violation) {
  active_.publish();
  const double gap = certify(*problem_, *point_, active_.indices()).gap;
  const double allowed = settings_->tolerance * std::abs(dual_objective_ + gap);
  if (gap <= allowed || violation <= 0) return true;
  // The gap falls in step with the violation.
  tolerance_ = violation * std::clamp(0.8 * allowed / gap, 0.01, 0.8);
  return false;
}

template <class Real>
void Decomposition<Real>::settle() {
  const std::size_t known = active_.size();
  active_.wake_all(*kernel_);
  if (cache_) cache_->follow(first_rows(known), active_.rows());
}

template <class Real>
void Decomposition<Real>::wake_and_shrink() {
  const std::size_t known = active_.size();
  active_.wake_all(*kernel_);
  const Slopes slopes = active_.slopes();
  if (slopes.violation() <= tolerance_) {
    cache_.reset();
    return;
  }
  const auto kept = active_.places_in_play(slopes);
  active_.shrink_to(kept);
  working_.shrink_to(kept);
  if (cache_) cache_->follow({kept.begin(), std::ranges::lower_bound(kept, known)}, active_.rows());
}

template <class Real>
void Decomposition<Real>::shrink_if_worthwhile(const Slopes& slopes) {
  if (active_.size() <= working_capacity() / 2) return;
  const auto kept = active_.places_in_play(slopes);
  if (4 * kept.size() > 3 * active_.size()) return;
  active_.shrink_to(kept);
  working_.shrink_to(kept);
  if (cache_) cache_->follow(kept, active_.rows());
}

template <class Real>
std::size_t Decomposition<Real>::working_capacity() const {
  // The block costs the square of this, and pays only if a good share of its variables move.
  const double by_size = (cache_ ? 3 : 6) * std::sqrt(static_cast<double>(problem_->size()));
  const double by_use = last_moved_ == 0 ? by_size : 3 * static_cast<double>(last_moved_);
  const double size = std::clamp(std::min(by_size, by_use), 128.0, 1024.0);
  return static_cast<std::size_t>(std::lround(size / 64)) * 64;
}

template <class Real>
bool Decomposition<Real>::run_round(const Slopes& slopes, std::int64_t step_limit) {
  working_.choose(active_, slopes, working_capacity());
  std::vector<std::size_t> places(working_.places().begin(), working_.places().end());
  const auto second_group = std::ranges::stable_partition(
      places, [&](std::size_t place) { return active_.group(place) == 0; });
  const std::size_t size = places.size();
  const std::size_t stride = round_up(size, simd::row_alignment);

  block_.reset(size * stride);
  for (std::size_t row = 0; row < size; ++row) {
    std::fill(&block_[row * stride] + size, &block_[row * stride] + stride, Real{0});
  }
  if (cache_) {
    cache_->block(active_.rows(), places, block_.data(), stride);
  } else {
    const auto rows = gather(active_.rows(), places);
    kernel_->block(rows, rows, block_.data(), stride);
  }

  std::vector<Variable> variables(size);
  std::vector<double> gradient(size);
  for (std::size_t member = 0; member < size; ++member) {
    const std::size_t group = active_.group(places[member]);
    const double middle = (slopes.top[group] + slopes.bottom[group]) / 2;
    variables[member] = active_.variable(places[member]);
    gradient[member] = active_.gradient()[places[member]] - (std::isfinite(middle) ? middle : 0);
  }
  const double violation = slopes.violation();
  const double reduction = size == active_.size() ? 0.01 : 0.15;
  const long taken = simd::run_smo<Real>(
      {.size = size,
       .stride = stride,
       .block = block_.data(),
       .variables = variables.data(),
       .gradient = gradient.data(),
       .group_split = size - second_group.size(),
       .kink = active_.kink(),
       .violation = violation,
       .tolerance = std::max(reduction * violation, 0.7 * tolerance_),
       .step_limit = std::min<std::int64_t>(step_limit - steps_, 100 * std::ssize(places))});
  steps_ += taken;

  std::vector<std::size_t> moved;
  std::vector<double> decreases;
  for (std::size_t member = 0; member < size; ++member) {
    const std::size_t place = places[member];
    const double before = active_.variable(place).value;
    const double after = variables[member].value;
    if (after == before) continue;
    moved.push_back(place);
    decreases.push_back(before - after);
    dual_objective_ -= active_.kink() * (std::abs(after) - std::abs(before));
    active_.set_value(place, after);
  }
  // The objective is quadratic, so it changes by the step times the mean of the two gradients.
  const auto add_half_gain = [&] {
    for (std::size_t member = 0; member < moved.size(); ++member) {
      dual_objective_ -= decreases[member] * active_.gradient()[moved[member]] / 2;
    }
  };
  add_half_gain();
  if (cache_) {
    cache_->add_sums(active_.rows(), moved, decreases, active_.gradient());
  } else {
    kernel_->add_sums(active_.rows(), gather(active_.rows(), moved), decreases, active_.gradient());
  }
  add_half_gain();
  last_moved_ = moved.size();
  return !moved.empty() && std::isfinite(dual_objective_);
}

template <class Real>
void Decomposition<Real>::report_progress(double violation) {
  if (!settings_->on_progress) return;
  first_violation_ = std::max(first_violation_, violation);
  // Rounds get cheaper as the active set shrinks, so the first digits take most of the time.
  const double digits =
      std::log(first_violation_ / violation) / std::log(first_violation_ / tolerance_);
  const double asleep =
      1 - (static_cast<double>(active_.size()) / static_cast<double>(problem_->size()));
  settings_->on_progress((0.6 * std::sqrt(digits)) + (0.3 * asleep));
}

template class Decomposition<float>;
template class Decomposition<double>;

}  // namespace hingewood
