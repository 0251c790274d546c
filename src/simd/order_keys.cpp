#include "simd/order_keys.hpp"

#include <algorithm>

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/order_keys.cpp"
#include <hwy/foreach_target.h>

#include "simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hingewood::simd::HWY_NAMESPACE {
namespace {

/// `key_of` for each lane, plus `step`.
template <class Floats, class Steps>
HWY_INLINE void store_keys(Floats floats, hn::Vec<Floats> numbers, Steps step, Key* out) {
  constexpr hn::Rebind<std::int32_t, Floats> integers;
  constexpr hn::Rebind<Key, Floats> keys;
  const auto sign = hn::BroadcastSignBit(hn::BitCast(integers, numbers));
  const auto magnitude = hn::BitCast(integers, hn::Abs(numbers));
  const auto offset = hn::Add(hn::Sub(hn::Xor(magnitude, sign), sign), step);
  const auto key = hn::Add(hn::BitCast(keys, offset), hn::Set(keys, zero_key));
  const auto is_missing = hn::BitCast(keys, hn::VecFromMask(floats, hn::IsNaN(numbers)));
  hn::StoreU(hn::Or(key, is_missing), keys, out);
}

template <class Value>
HWY_NOINLINE KeyFlags convert(const DenseView<Value>& given, Key* keys, std::size_t stride) {
  using Real = std::conditional_t<std::is_same_v<Value, double>, double, float>;
  constexpr Tag<Real> tag;
  constexpr hn::Rebind<float, Tag<Real>> floats;
  constexpr hn::Rebind<std::int32_t, Tag<Real>> integers;
  const DenseView<Value> view = given;
  KeyFlags flags;
  auto missing = hn::FirstN(tag, 0);
  auto exact = hn::Not(missing);
  for (std::size_t row = 0; row < view.rows; ++row, keys += stride) {
    const Value* cells = view.row(row);
    if (view.columns < lanes<Real>) {
      for (std::size_t column = 0; column < view.columns; ++column) {
        keys[column] = key_above(cells[column], flags);
      }
      continue;
    }
    for (std::size_t next = 0; next < view.columns; next += lanes<Real>) {
      // The last vector overlaps the one before it.
      const std::size_t first = std::min(next, view.columns - lanes<Real>);
      const auto numbers = hn::LoadU(hn::Rebind<Value, Tag<Real>>(), cells + first);
      if constexpr (std::is_same_v<Value, double>) {
        const auto nearest = hn::DemoteTo(floats, numbers);
        const auto widened = hn::PromoteTo(tag, nearest);
        const auto step = hn::IfThenElseZero(hn::Lt(widened, numbers), hn::Set(tag, 1));
        store_keys(floats, nearest, hn::DemoteTo(integers, step), keys + first);
        missing = hn::Or(missing, hn::IsNaN(numbers));
        exact = hn::And(exact, hn::Or(hn::Eq(widened, numbers), hn::IsNaN(numbers)));
      } else if constexpr (std::is_same_v<Value, float>) {
        store_keys(floats, numbers, hn::Zero(integers), keys + first);
        missing = hn::Or(missing, hn::IsNaN(numbers));
      } else {
        const auto widened = hn::ConvertTo(floats, hn::PromoteTo(integers, numbers));
        store_keys(floats, widened, hn::Zero(integers), keys + first);
      }
    }
  }
  return {.missing = flags.missing || !hn::AllFalse(tag, missing),
          .rounded = flags.rounded || !hn::AllTrue(tag, exact)};
}

KeyFlags convert_any(const AnyDenseView& any, Key* keys, std::size_t stride) {
  return std::visit([&](const auto& view) { return convert(view, keys, stride); }, any);
}

}  // namespace
}  // namespace hingewood::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hingewood::simd {

HWY_EXPORT(convert_any);

KeyFlags keys_above(const AnyDenseView& view, Key* keys, std::size_t stride) {
  return HWY_DYNAMIC_DISPATCH(convert_any)(view, keys, stride);
}

}  // namespace hingewood::simd
#endif
