#include "simd/rank_sort.hpp"

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/rank_sort.cpp"
#include <hwy/foreach_target.h>

#include "simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hingewood::simd::HWY_NAMESPACE {
namespace {

constexpr std::size_t width = lanes<std::int32_t>;

template <std::size_t Vectors>
HWY_INLINE void rank_some(const std::int32_t* keys, std::size_t count, std::size_t first,
                          std::int32_t* ranks) {
  constexpr Tag<std::int32_t> tag;
  Vector<std::int32_t> own[Vectors];
  Vector<std::int32_t> smaller[Vectors];
  HINGEWOOD_UNROLL
  for (std::size_t part = 0; part < Vectors; ++part) {
    own[part] = hn::LoadU(tag, keys + first + (part * width));
    smaller[part] = hn::Zero(tag);
  }
  for (std::size_t other = 0; other < count; ++other) {
    const auto key = hn::Set(tag, keys[other]);
    HINGEWOOD_UNROLL
    for (std::size_t part = 0; part < Vectors; ++part) {
      smaller[part] = hn::Sub(smaller[part], hn::VecFromMask(tag, hn::Lt(key, own[part])));
    }
  }
  HINGEWOOD_UNROLL
  for (std::size_t part = 0; part < Vectors; ++part)
    hn::StoreU(smaller[part], tag, ranks + first + (part * width));
}

void rank_all(const std::int32_t* keys, std::size_t count, std::int32_t* ranks) {
  static_assert(4 * width <= rank_padding);
  std::size_t first = 0;
  for (; first + (2 * width) < count; first += 4 * width) rank_some<4>(keys, count, first, ranks);
  if (first < count) rank_some<2>(keys, count, first, ranks);
}

Ranker own_ranker() { return rank_all; }

}  // namespace
}  // namespace hingewood::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hingewood::simd {

HWY_EXPORT(own_ranker);

Ranker ranker() { return HWY_DYNAMIC_DISPATCH(own_ranker)(); }

}  // namespace hingewood::simd
#endif
