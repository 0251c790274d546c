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
  auto descent = hn::Zero(some);
  auto total_curvature = hn::Zero(some);
  for (std::size_t row = begin; row < end; row += hn::Lanes(some)) {
    const auto change = hn::LoadU(some, changes + row);
    const auto residual =
        hn::NegMulAdd(hn::Set(some, step), change, hn::LoadU(some, ramps.residuals + row));
    hn::Vec<Lanes> coefficient;
    hn::Vec<Lanes> curvature;
    evaluate(some, ramps, row, residual, coefficient, curvature);
    descent = hn::MulAdd(coefficient, change, descent);
    total_curvature = hn::MulAdd(hn::Mul(curvature, change), change, total_curvature);
  }
  return {hn::GetLane(hn::SumOfLanes(some, descent)),
          hn::GetLane(hn::SumOfLanes(some, total_curvature))};
}

template <class Lanes>
HWY_INLINE void round_range(Lanes some, const RoundedHinges hinges, std::size_t begin,
                            std::size_t end, double* coefficients, double* curvatures,
                            double* width_derivatives) {
  const auto one = hn::Set(some, 1);
  const auto spread = hn::Set(some, hinges.width);
  const auto square = hn::Mul(spread, spread);
  for (std::size_t row = begin; row < end; row += hn::Lanes(some)) {
    auto coefficient = hn::Zero(some);
    auto curvature = coefficient;
    auto width_derivative = coefficient;
    for (const double side : {1.0, -1.0}) {
      const auto sign = hn::Set(some, side);
      const auto cost = hn::LoadU(some, (side > 0 ? hinges.above : hinges.below) + row);
      const auto excess =
          hn::MulSub(sign, hn::LoadU(some, hinges.residuals + row), hn::Set(some, hinges.epsilon));
      const auto root =
          hn::Sqrt(hn::MulAdd(excess, excess, hn::Add(square, hn::Set(some, 1e-200))));
      const auto inverse = hn::Div(one, root);
      // Twice the rounded maximum, in a form that does not cancel.
      const auto twice = hn::Add(hn::Div(square, hn::Add(root, hn::Abs(excess))),
                                 hn::Add(excess, hn::Abs(excess)));
      auto height = twice;
      auto slope = hn::Mul(twice, inverse);
      auto change = hn::Mul(spread, inverse);
      if (!hinges.is_squared) {
        height = hn::Min(hn::Mul(slope, hn::Set(some, 0.5)), one);
        const auto shared = hn::Mul(hn::Mul(change, inverse), hn::Mul(inverse, hn::Set(some, 0.5)));
        slope = hn::Mul(shared, spread);
        change = hn::Neg(hn::Mul(shared, excess));
      }
      coefficient = hn::MulAdd(hn::Mul(sign, cost), height, coefficient);
      curvature = hn::MulAdd(cost, slope, curvature);
      width_derivative = hn::MulAdd(hn::Mul(sign, cost), change, width_derivative);
    }
    hn::StoreU(coefficient, some, coefficients + row);
    hn::StoreU(curvature, some, curvatures + row);
    hn::StoreU(width_derivative, some, width_derivatives + row);
  }
}

void round_all(const RoundedHinges& hinges, double* coefficients, double* curvatures,
               double* width_derivatives) {
  const std::size_t whole = hinges.count / width * width;
  round_range(tag, hinges, 0, whole, coefficients, curvatures, width_derivatives);
  round_range(single, hinges, whole, hinges.count, coefficients, curvatures, width_derivatives);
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
  return {most.descent + rest.descent, most.curvature + rest.curvature};
}

}  // namespace
}  // namespace hingewood::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hingewood::simd {

HWY_EXPORT(store_all);
HWY_EXPORT(sum_all);
HWY_EXPORT(round_all);

void evaluate_rounded(const RoundedHinges& hinges, double* coefficients, double* curvatures,
                      double* width_derivatives) {
  HWY_DYNAMIC_DISPATCH(round_all)(hinges, coefficients, curvatures, width_derivatives);
}

void evaluate_ramps(const Ramps& ramps, double* coefficients, double* curvatures) {
  HWY_DYNAMIC_DISPATCH(store_all)(ramps, coefficients, curvatures);
}

LineSums sum_ramps_along(const Ramps& ramps, const double* changes, double step) {
  return HWY_DYNAMIC_DISPATCH(sum_all)(ramps, changes, step);
}

}  // namespace hingewood::simd
#endif
