// Short names for Highway's types. Compiled once for each instruction set.
#if defined(HINGEWOOD_SIMD_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HINGEWOOD_SIMD_VECTORS_INL
#undef HINGEWOOD_SIMD_VECTORS_INL
#else
#define HINGEWOOD_SIMD_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

// Arrays of vectors stay in registers only if every loop over them is unrolled.
#define HINGEWOOD_UNROLL _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace hingewood::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Value>
using Tag = hn::ScalableTag<Value>;

template <class Value>
using Vector = hn::Vec<Tag<Value>>;

template <class Value>
inline constexpr std::size_t lanes = hn::MaxLanes(Tag<Value>());

template <class Value>
HWY_INLINE Value lane_sum(Vector<Value> vector) {
  return hn::GetLane(hn::SumOfLanes(Tag<Value>(), vector));
}

template <class Value>
HWY_INLINE Value lane_maximum(Vector<Value> vector) {
  return hn::GetLane(hn::MaxOfLanes(Tag<Value>(), vector));
}

/// `hn::Compress`, which on eight lanes is several times slower in Highway 1.0 built by GCC.
HWY_INLINE Vector<std::int32_t> chosen_first(Vector<std::int32_t> words,
                                             hn::Mask<Tag<std::int32_t>> chosen) {
  if constexpr (lanes<std::int32_t> == 8) {
    alignas(32) static constexpr auto orders = [] {
      std::array<std::array<std::int32_t, 8>, 256> table = {};
      for (unsigned bits = 0; bits < table.size(); ++bits) {
        std::size_t count = 0;
        for (int lane = 0; lane < 8; ++lane) {
          if (((bits >> lane) & 1U) != 0) table[bits][count++] = lane;
        }
      }
      return table;
    }();
    constexpr Tag<std::int32_t> tag;
    std::uint8_t bits[8];
    hn::StoreMaskBits(tag, chosen, bits);
    return hn::TableLookupLanes(words, hn::SetTableIndices(tag, orders[bits[0]].data()));
  } else {
    return hn::Compress(words, chosen);
  }
}

template <class Value>
HWY_INLINE Vector<double> load_as_doubles(const Value* values) {
  constexpr Tag<double> wide;
  const auto narrow = hn::LoadU(hn::Rebind<Value, Tag<double>>(), values);
  if constexpr (std::is_same_v<Value, double>) {
    return narrow;
  } else if constexpr (std::is_same_v<Value, std::uint8_t>) {
    return hn::PromoteTo(wide, hn::PromoteTo(hn::Rebind<std::int32_t, Tag<double>>(), narrow));
  } else {
    return hn::PromoteTo(wide, narrow);
  }
}

/// `sums[lane] += scale * vector[lane]`, in double precision.
template <class Real>
HWY_INLINE void add_as_doubles(Vector<Real> vector, double scale, double* sums) {
  constexpr Tag<double> wide;
  HWY_ALIGN Real values[lanes<Real>];
  hn::Store(vector, Tag<Real>(), values);
  HINGEWOOD_UNROLL
  for (std::size_t lane = 0; lane < lanes<Real>; lane += lanes<double>) {
    const auto part = load_as_doubles(values + lane);
    hn::StoreU(hn::MulAdd(part, hn::Set(wide, scale), hn::LoadU(wide, sums + lane)), wide,
               sums + lane);
  }
}

}  // namespace hingewood::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
