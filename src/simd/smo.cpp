#include "simd/smo.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "core/buffer.hpp"
#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/smo.cpp"
#include <hwy/foreach_target.h>

#include "simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hingewood::simd::HWY_NAMESPACE {
namespace {

/// Finds the place of a maximum with no comparisons: each score carries its place in its low bits.
/// What that costs in precision only decides among near ties.
template <class Real>
class ArgumentMaximum {
  using Bits = hwy::MakeUnsigned<Real>;

 public:
  HWY_INLINE explicit ArgumentMaximum(std::size_t size)
      : mask_(static_cast<Bits>(std::bit_ceil(size) - 1)),
        place_(hn::Iota(Tag<Bits>(), 0)),
        best_(hn::Set(Tag<Real>(), std::numeric_limits<Real>::lowest())) {}

  /// Takes the next two vectors of scores.
  HWY_INLINE void add(Vector<Real> first, Vector<Real> second) {
    const auto marked = mark(first);
    best_ = hn::Max(best_, hn::Max(marked, mark(second)));
  }

  [[nodiscard]] HWY_INLINE std::size_t place() const {
    return std::bit_cast<Bits>(lane_maximum<Real>(best_)) & mask_;
  }

 private:
  HWY_INLINE Vector<Real> mark(Vector<Real> score) {
    constexpr Tag<Bits> bits;
    const auto marked = hn::OrAnd(place_, hn::BitCast(bits, score), hn::Set(bits, ~mask_));
    place_ = hn::Add(place_, hn::Set(bits, lanes<Real>));
    return hn::BitCast(Tag<Real>(), marked);
  }

  Bits mask_;
  Vector<Bits> place_;
  Vector<Real> best_;
};

/// Gradients are held in units of the first violation, so that their squares fit in a float.
template <class Real>
class Smo {
 public:
  explicit Smo(const Subproblem<Real>& problem)
      : problem_(problem),
        groups_(problem.group_split < problem.size ? 2 : 1),
        gradient_(problem.stride),
        half_diagonal_(problem.stride) {
    rise_.assign(groups_ * problem.stride, -blocked);
    fall_.assign(groups_ * problem.stride, blocked);
    Real largest = 0;
    for (std::size_t place = 0; place < problem.stride; ++place) {
      const bool real = place < problem.size;
      const double slope = real ? problem.gradient[place] / problem.violation : 0;
      gradient_[place] = static_cast<Real>(std::clamp(slope, -steepest, steepest));
      half_diagonal_[place] = real ? row(place)[place] / 2 : 0;
      largest = std::max(largest, std::abs(half_diagonal_[place]));
      if (real) set_offsets(place);
    }
    flattest_ = largest > 0 ? largest * std::numeric_limits<Real>::epsilon() : 1;
  }

  std::int64_t run() {
    const auto tolerance = static_cast<Real>(problem_.tolerance / problem_.violation);
    std::int64_t steps = 0;
    std::size_t group = 0;
    std::size_t rising = update_and_choose_rising(0, 0, 0, group);
    for (std::size_t stalls = 0; stalls < groups_ && steps < problem_.step_limit;) {
      const auto [falling, violation] = choose_falling(rising, group);
      const double step = violation > tolerance ? move(rising, falling, group) : 0;
      stalls = step > 0 ? 0 : stalls + 1;
      steps += step > 0 ? 1 : 0;
      group = groups_ - 1 - group;
      rising = step > 0 ? update_and_choose_rising(rising, falling, step, group)
                        : update_and_choose_rising(0, 0, 0, group);
    }
    return steps;
  }

 private:
  static constexpr Real blocked = 1e30F;
  static constexpr double steepest = 1e12;
  static constexpr std::size_t width = lanes<Real>;

  struct Choice {
    std::size_t place;
    Real violation;
  };

  [[nodiscard]] const Real* row(std::size_t place) const {
    return problem_.block + (place * problem_.stride);
  }

  void set_offsets(std::size_t place) {
    const std::size_t slot = place + (place < problem_.group_split ? 0 : problem_.stride);
    const double epsilon = problem_.epsilon / problem_.violation;
    rise_[slot] = static_cast<Real>(problem_.variables[place].rise_offset(epsilon, blocked));
    fall_[slot] = static_cast<Real>(problem_.variables[place].fall_offset(epsilon, blocked));
  }

  /// Applies a step to the gradient, and finds the group's steepest variable that can rise.
  HWY_INLINE std::size_t update_and_choose_rising(std::size_t rose, std::size_t fell, double step,
                                                  std::size_t group) {
    constexpr Tag<Real> tag;
    const auto length = hn::Set(tag, static_cast<Real>(step / problem_.violation));
    const std::size_t stride = problem_.stride;
    const Real* rose_row = row(rose);
    const Real* fell_row = row(fell);
    const Real* offsets = rise_.data() + (group * stride);
    Real* gradient = gradient_.data();
    ArgumentMaximum<Real> best(stride);
    for (std::size_t first = 0; first < stride; first += 2 * width) {
      Vector<Real> slopes[2];
      HINGEWOOD_UNROLL
      for (std::size_t part = 0; part < 2; ++part) {
        const std::size_t place = first + (part * width);
        const auto change =
            hn::Sub(hn::Load(tag, fell_row + place), hn::Load(tag, rose_row + place));
        const auto updated = hn::MulAdd(length, change, hn::Load(tag, gradient + place));
        hn::Store(updated, tag, gradient + place);
        slopes[part] = hn::Add(updated, hn::Load(tag, offsets + place));
      }
      best.add(slopes[0], slopes[1]);
    }
    return best.place();
  }

  /// The partner with the largest gain, slope^2 / curvature.
  HWY_INLINE Choice choose_falling(std::size_t rising, std::size_t group) const {
    constexpr Tag<Real> tag;
    if (rising >= problem_.size) return {0, 0};
    const std::size_t stride = problem_.stride;
    const auto top = hn::Set(tag, gradient_[rising] + rise_[(group * stride) + rising]);
    const auto own = hn::Set(tag, half_diagonal_[rising]);
    const auto flattest = hn::Set(tag, flattest_);
    const Real* rising_row = row(rising);
    const Real* offsets = fall_.data() + (group * stride);
    ArgumentMaximum<Real> best(stride);
    auto violation = hn::Zero(tag);
    for (std::size_t first = 0; first < stride; first += 2 * width) {
      Vector<Real> slopes[2];
      Vector<Real> gains[2];
      HINGEWOOD_UNROLL
      for (std::size_t part = 0; part < 2; ++part) {
        const std::size_t place = first + (part * width);
        const auto bottom =
            hn::Add(hn::Load(tag, gradient_.data() + place), hn::Load(tag, offsets + place));
        slopes[part] = hn::Max(hn::Sub(top, bottom), hn::Zero(tag));
        const auto curvature =
            hn::Max(hn::Sub(hn::Add(own, hn::Load(tag, half_diagonal_.data() + place)),
                            hn::Load(tag, rising_row + place)),
                    flattest);
        // The factor keeps the gain from overflowing, whatever the kernel's scale.
        const auto scaled = hn::Mul(slopes[part], flattest);
        gains[part] = hn::Div(hn::Mul(slopes[part], scaled), curvature);
      }
      violation = hn::Max(violation, hn::Max(slopes[0], slopes[1]));
      best.add(gains[0], gains[1]);
    }
    return {best.place(), lane_maximum<Real>(violation)};
  }

  /// Moves the pair to the optimum along its line. Returns the length of the step.
  HWY_INLINE double move(std::size_t rising, std::size_t falling, std::size_t group) {
    const std::size_t base = group * problem_.stride;
    const double slope = (static_cast<double>(gradient_[rising]) + rise_[base + rising]) -
                         (static_cast<double>(gradient_[falling]) + fall_[base + falling]);
    if (!(slope > 0) || rising == falling) return 0;
    Variable& riser = problem_.variables[rising];
    Variable& faller = problem_.variables[falling];
    const double curvature = 2 * (static_cast<double>(half_diagonal_[rising]) +
                                  half_diagonal_[falling] - row(rising)[falling]);
    const double ceiling = riser.rise_stop(problem_.epsilon);
    const double floor = faller.fall_stop(problem_.epsilon);
    const double rise_room = ceiling - riser.value;
    const double fall_room = faller.value - floor;
    double step = std::min(rise_room, fall_room);
    if (curvature > 0) step = std::min(step, slope * problem_.violation / curvature);
    // A variable that ends within rounding of its stop has reached it.
    constexpr double nearly = 1 - 1e-14;
    riser.value = step >= nearly * rise_room ? ceiling : std::min(riser.value + step, ceiling);
    faller.value = step >= nearly * fall_room ? floor : std::max(faller.value - step, floor);
    set_offsets(rising);
    set_offsets(falling);
    return step;
  }

  Subproblem<Real> problem_;
  std::size_t groups_;
  Buffer<Real> gradient_;
  Buffer<Real> half_diagonal_;
  Buffer<Real> rise_;  ///< For each group, with the variables of the other one blocked.
  Buffer<Real> fall_;
  Real flattest_ = 1;
};

std::int64_t single_smo(const Subproblem<float>& problem) { return Smo<float>(problem).run(); }
std::int64_t double_smo(const Subproblem<double>& problem) { return Smo<double>(problem).run(); }

}  // namespace
}  // namespace hingewood::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hingewood::simd {

HWY_EXPORT(single_smo);
HWY_EXPORT(double_smo);

template <>
std::int64_t run_smo(const Subproblem<float>& problem) {
  return HWY_DYNAMIC_DISPATCH(single_smo)(problem);
}

template <>
std::int64_t run_smo(const Subproblem<double>& problem) {
  return HWY_DYNAMIC_DISPATCH(double_smo)(problem);
}

}  // namespace hingewood::simd
#endif
