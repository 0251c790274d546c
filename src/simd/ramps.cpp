#include "simd/ramps.hpp"

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/ramps.cpp"
#include <hwy/foreach_target.h>

#include "simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hingewood::simd::HWY_NAMESPACE {
namespace {

constexpr Tag<double> tag;
constexpr std::size_t width = lanes<double>;

constexpr hn::CappedTag<double, 1> single;

template <class Lanes>
HWY_INLINE void evaluate(Lanes some, const Ramps& ramps, std::size_t row, hn::Vec<Lanes> residual,
                         hn::Vec<Lanes>& coefficient, hn::Vec<Lanes>& curvature) {
  const auto zero = hn::Zero(some);
  const auto cap = hn::Set(some, ramps.cap);
  const auto negative = hn::Lt(residual, zero);
  const auto cost = hn::IfThenElse(negative, hn::LoadU(some, ramps.below + row),
                                   hn::LoadU(some, ramps.above + row));
  const auto height = hn::Mul(hn::Sub(hn::Abs(residual), hn::Set(some, ramps.epsilon)),
                              hn::Set(some, ramps.steepness));
  const auto size = hn::Mul(cost, hn::Min(hn::Max(height, zero), cap));
  coefficient = hn::IfThenElse(negative, hn::Neg(size), size);
  curvature = hn::IfThenElseZero(hn::And(hn::Ge(height, zero), hn::Le(height, cap)), cost);
}

template <class Lanes>
HWY_INLINE void store_range(Lanes some, const Ramps ramps, std::size_t begin, std::size_t end,
                            double* coefficients, double* curvatures) {
  for (std::size_t row = begin; row < end; row += hn::Lanes(some)) {
    hn::Vec<Lanes> coefficient;
    hn::Vec<Lanes> curvature;
    evaluate(some, ramps, row, hn::LoadU(some, ramps.residuals + row), coefficient, curvature);
    hn::StoreU(coefficient, some, coefficients + row);
    hn::StoreU(curvature, some, curvatures + row);
  }
}

template <class Lanes>
HWY_INLINE LineSums sum_range(Lanes some, const Ramps ramps, std::size_t begin, std::size_t end,
                              const double* changes, double step) {
  auto pull = hn::Zero(some);
  auto bend = hn::Zero(some);
  for (std::size_t row = begin; row < end; row += hn::Lanes(some)) {
    const auto change = hn::LoadU(some, changes + row);
    const auto residual =
        hn::NegMulAdd(hn::Set(some, step), change, hn::LoadU(some, ramps.residuals + row));
    hn::Vec<Lanes> coefficient;
    hn::Vec<Lanes> curvature;
    evaluate(some, ramps, row, residual, coefficient, curvature);
    pull = hn::MulAdd(coefficient, change, pull);
    bend = hn::MulAdd(hn::Mul(curvature, change), change, bend);
  }
  return {hn::GetLane(hn::SumOfLanes(some, pull)), hn::GetLane(hn::SumOfLanes(some, bend))};
}

void store_all(const Ramps& ramps, double* coefficients, double* curvatures) {
  const std::size_t whole = ramps.count / width * width;
  store_range(tag, ramps, 0, whole, coefficients, curvatures);
  store_range(single, ramps, whole, ramps.count, coefficients, curvatures);
}

LineSums sum_all(const Ramps& ramps, const double* changes, double step) {
  const std::size_t whole = ramps.count / width * width;
  const LineSums most = sum_range(tag, ramps, 0, whole, changes, step);
  const LineSums rest = sum_range(single, ramps, whole, ramps.count, changes, step);
  return {most.pull + rest.pull, most.curvature + rest.curvature};
}

}  // namespace
}  // namespace hingewood::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hingewood::simd {

HWY_EXPORT(store_all);
HWY_EXPORT(sum_all);

void evaluate_ramps(const Ramps& ramps, double* coefficients, double* curvatures) {
  HWY_DYNAMIC_DISPATCH(store_all)(ramps, coefficients, curvatures);
}

LineSums sum_ramps_along(const Ramps& ramps, const double* changes, double step) {
  return HWY_DYNAMIC_DISPATCH(sum_all)(ramps, changes, step);
}

}  // namespace hingewood::simd
#endif
