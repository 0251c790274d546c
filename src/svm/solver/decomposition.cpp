#include "svm/solver/decomposition.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "svm/solver/active_set_method.hpp"
#include "svm/solver/certificate.hpp"
#include "svm/solver/rounding.hpp"

namespace hingewood::svm {
namespace {

/// Up to so many variables are one working set, since several would cost more than the whole block.
constexpr std::size_t whole = 512;

}  // namespace

template <class Real>
Decomposition<Real>::Decomposition(const DualProblem& problem, DualPoint& point,
                                   const KernelSource<Real>& kernel, const SolverSettings& settings,
                                   std::int64_t& steps)
    : problem_(&problem),
      point_(&point),
      kernel_(&kernel),
      settings_(&settings),
      active_(problem, point),
      tolerance_(settings.tolerance * problem.unit),
      dual_objective_(certify(problem, point, {}).dual_objective),
      steps_(&steps),
      shrinks_(settings.shrinking) {
  if (kernel.cost() >= cost_worth_caching || (problem.size() <= whole && kernel.cost() > 1))
    cache_.emplace(kernel, problem.size(), settings.cache_bytes);
}

template <class Real>
Stop Decomposition<Real>::advance(std::int64_t step_limit) {
  update_noise();
  const auto smo = [&](simd::Subproblem<Real> part) {
    const double reduction = part.size == active_.size() ? 0.01 : 0.15;
    part.tolerance = std::max(reduction * part.violation, 0.7 * std::max(tolerance_, noise_));
    part.step_limit = std::min(step_limit - *steps_, 100 * static_cast<std::int64_t>(part.size));
    return simd::run_smo(part);
  };
  const auto finish = [&](Stop stop) {
    active_.store_gradient();
    return stop;
  };
  while (dual_objective_ <= problem_->objective_limit) {
    settings_->context->throw_if_cancelled();
    const Slopes slopes = active_.slopes();
    const double violation = slopes.violation();
    if (violation <= std::max(tolerance_, noise_) && gap_is_closed(violation)) {
      if (!active_.is_shrunk()) return finish(Stop::converged);
      shrink_afresh();
      continue;
    }
    if (*steps_ >= step_limit) return finish(Stop::step_limit);
    if (*steps_ > 0 && settings_->deadline.has_passed()) return finish(Stop::time_limit);
    report_progress(violation);
    if (shrinks_) shrink_if_worthwhile(slopes);
    cache_if_slow();
    working_.choose(active_, slopes, working_capacity());
    const bool is_first = *steps_ == 0;
    if (!run_round(slopes, smo)) break;
    if (is_first) cache_all_if_needed();
  }
  return finish(Stop::precision);
}

template <class Real>
void Decomposition<Real>::advance_exactly(std::int64_t step_limit, double work)
  requires std::is_same_v<Real, double>
{
  const auto may_go_on = [&](double spent) {
    settings_->context->throw_if_cancelled();
    work -= spent;
    return work > 0 && !settings_->deadline.has_passed();
  };
  const auto exact = [&](simd::Subproblem<double> part) {
    part.tolerance = noise_ / 2;
    part.step_limit = std::min(step_limit - *steps_, 20 * static_cast<std::int64_t>(part.size));
    return run_active_set_method(part, may_go_on);
  };
  reconstruct_gradient();
  // A round that the step gave up on, at the limit of precision, may deserve another try.
  for (int stalls = 0; stalls < 2 && dual_objective_ <= problem_->objective_limit;) {
    update_noise();
    const Slopes slopes = active_.slopes();
    const auto update_work = static_cast<double>(active_.size() * (last_moved_ + 100));
    if (slopes.violation() <= noise_ || !may_go_on(update_work)) break;
    working_.choose_all_free(active_, slopes, 1500);
    const double before = dual_objective_;
    if (!run_round(slopes, exact)) break;
    stalls = dual_objective_ > before ? 0 : stalls + 1;
  }
  active_.store_gradient();
}

template <class Real>
void Decomposition<Real>::update_noise() {
  // In single precision the estimate is often far too high, and the error is measured afterwards.
  noise_ =
      (std::is_same_v<Real, double> ? 1 : 1e-3) * estimated_noise(*problem_, *point_, *kernel_);
}

template <class Real>
bool Decomposition<Real>::gap_is_closed(double violation) {
  update_noise();
  if (violation <= noise_) return true;
  active_.store_gradient();
  const Certificate certificate =
      certify(*problem_, *point_, active_.indices(), {noise_, std::is_same_v<Real, double>});
  // The rest of the tolerance is left for the noise.
  const double allowed = 0.8 * settings_->tolerance * std::abs(dual_objective_ + certificate.gap);
  double excess = certificate.gap > allowed ? certificate.gap / allowed : 0;
  if (problem_->form == Form::nu_margin) {
    // The model is divided by its margin, and the violation with it.
    const double margin = std::abs(certificate.intercepts[1] - certificate.intercepts[0]) / 2;
    excess = std::max(excess, violation / (settings_->tolerance * margin));
  }
  if (excess <= 1) return true;
  // The gap falls in step with the violation.
  tolerance_ = violation * std::clamp(0.9 / excess, 0.01, 0.8);
  return false;
}

template <class Real>
void Decomposition<Real>::unshrink() {
  // A cache of cheap values has room only for the rows that were active.
  if (kernel_->cost() < cost_worth_caching && active_.is_shrunk()) {
    cache_.reset();
    all_moved_ = 0;
  }
  active_.unshrink(*kernel_);
}

template <class Real>
void Decomposition<Real>::reconstruct_gradient() {
  const std::size_t known = active_.size();
  unshrink();
  if (cache_ && known < active_.size()) cache_->follow(first_rows(known), active_.rows());
}

template <class Real>
void Decomposition<Real>::shrink_afresh() {
  const std::size_t known = active_.size();
  unshrink();
  const Slopes slopes = active_.slopes();
  if (slopes.violation() <= std::max(tolerance_, noise_)) {
    if (cache_) cache_->follow({}, active_.rows());
    return;
  }
  const auto kept = active_.places_to_keep(slopes);
  active_.shrink_to(kept);
  working_.shrink_to(kept);
  if (cache_) cache_->follow({kept.begin(), std::ranges::lower_bound(kept, known)}, active_.rows());
}

template <class Real>
void Decomposition<Real>::shrink_if_worthwhile(const Slopes& slopes) {
  if (active_.size() <= working_capacity() / 2) return;
  const auto kept = active_.places_to_keep(slopes);
  if (4 * kept.size() > 3 * active_.size()) return;
  active_.shrink_to(kept);
  working_.shrink_to(kept);
  if (cache_) cache_->follow(kept, active_.rows());
}

template <class Real>
void Decomposition<Real>::cache_if_slow() {
  if (kernel_->cost() >= cost_worth_caching) return;
  // Even cheap values are read faster than computed, while they fit in the processor's cache.
  const std::size_t size = active_.size();
  const bool fits = size * size * sizeof(Real) <= std::size_t{24} << 20;
  if (fits && !cache_ && all_moved_ > 3 * size) {
    cache_.emplace(*kernel_, size, settings_->cache_bytes);
  }
}

template <class Real>
void Decomposition<Real>::cache_all_if_needed() {
  constexpr std::size_t most_rows = 7000;  // Their floats fit in the default cache.
  const std::size_t size = problem_->size();
  if (!cache_ || size > most_rows || size <= working_capacity() || active_.is_shrunk() ||
      problem_->form != Form::margin || !problem_->starts_at_zero()) {
    return;
  }
  // The first working set is a fair sample. The mean hinge loss of its model is a little above the
  // share of rows that end as support vectors, and past a half the whole matrix costs less.
  active_.store_gradient();
  const double intercept = certify(*problem_, *point_, {}).intercepts[0];
  double loss = 0;
  for (std::size_t index = 0; index < size; ++index)
    loss += std::max(problem_->targets[index] * (point_->gradient[index] - intercept), 0.0);
  if (loss < 0.6 * static_cast<double>(size)) return;
  shrinks_ = false;
  cache_->fetch_all(active_.rows());
}

template <class Real>
std::size_t Decomposition<Real>::working_capacity() const {
  if (problem_->size() <= whole) return whole;
  // The block costs the square of this, and pays only if a good share of its variables move.
  const double by_size = (kernel_->cost() >= cost_worth_caching ? 3 : 6) *
                         std::sqrt(static_cast<double>(problem_->size()));
  const double by_use = last_moved_ == 0 ? by_size : 3 * static_cast<double>(last_moved_);
  const double size = std::clamp(std::min(by_size, by_use), 128.0, 1024.0);
  return static_cast<std::size_t>(std::lround(size / 64)) * 64;
}

template <class Real>
bool Decomposition<Real>::run_round(const Slopes& slopes, InnerSolver solve) {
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
  *steps_ += solve({.size = size,
                    .stride = stride,
                    .block = block_.data(),
                    .variables = variables.data(),
                    .gradient = gradient.data(),
                    .group_split = size - second_group.size(),
                    .epsilon = active_.epsilon(),
                    .violation = slopes.violation()});
  apply(places, variables);
  return last_moved_ > 0 && std::isfinite(dual_objective_);
}

template <class Real>
void Decomposition<Real>::apply(RowList places, std::span<const Variable> variables) {
  std::vector<std::size_t> moved;
  std::vector<double> decreases;
  for (std::size_t member = 0; member < places.size(); ++member) {
    const std::size_t place = places[member];
    const double before = active_.variable(place).value;
    const double after = variables[member].value;
    if (after == before) continue;
    moved.push_back(place);
    decreases.push_back(before - after);
    dual_objective_ -= active_.epsilon() * (std::abs(after) - std::abs(before));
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
  all_moved_ += last_moved_;
}

template <class Real>
void Decomposition<Real>::report_progress(double violation) {
  if (!settings_->on_progress) return;
  first_violation_ = std::max(first_violation_, violation);
  // Rounds get cheaper as the active set shrinks, so the first digits take most of the time.
  const double digits =
      std::log(first_violation_ / violation) / std::log(first_violation_ / tolerance_);
  const double shrunk_share =
      1 - (static_cast<double>(active_.size()) / static_cast<double>(problem_->size()));
  settings_->on_progress((0.6 * std::sqrt(digits)) + (0.3 * shrunk_share));
}

template class Decomposition<float>;
template class Decomposition<double>;

}  // namespace hingewood::svm
