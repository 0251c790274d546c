#include "simd/scans.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/scans.cpp"
#include <hwy/foreach_target.h>

#include "simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hingewood::simd::HWY_NAMESPACE {
namespace {

constexpr Tag<double> tag;
constexpr std::size_t width = lanes<double>;

HWY_INLINE Vector<double> load(const Scores& scores, std::size_t place) {
  const auto sum =
      hn::Add(hn::LoadU(tag, scores.values.data() + place), hn::LoadU(tag, scores.offsets + place));
  return hn::Mul(hn::Set(tag, scores.sign), sum);
}

double find_highest(const Scores& scores) {
  auto best = hn::Set(tag, -std::numeric_limits<double>::infinity());
  std::size_t place = 0;
  for (; place + (2 * width) <= scores.size(); place += 2 * width) {
    best = hn::Max(best, hn::Max(load(scores, place), load(scores, place + width)));
  }
  // Not `lane_maximum`: Highway's emulation turns lanes that are all -inf into the lowest number.
  HWY_ALIGN double bests[width];
  hn::Store(best, tag, bests);
  double highest = *std::max_element(bests, bests + width);
  for (; place < scores.size(); ++place) highest = std::max(highest, scores[place]);
  return highest;
}

std::size_t find_above(const Scores& scores, double threshold, std::size_t* places) {
  constexpr std::size_t word_bits = 64;
  const Scores local = scores;  // Or every store below would have it read again.
  std::size_t count = 0;
  std::size_t place = 0;
  for (; place + word_bits <= local.size(); place += word_bits) {
    std::uint64_t word = 0;
    for (std::size_t lane = 0; lane < word_bits; lane += width) {
      std::uint8_t bits[8] = {};
      hn::StoreMaskBits(tag, hn::Gt(load(local, place + lane), hn::Set(tag, threshold)), bits);
      word |= std::uint64_t{bits[0]} << lane;
    }
    for (; word != 0; word &= word - 1) places[count++] = place + std::countr_zero(word);
  }
  for (; place < local.size(); ++place) {
    if (local[place] > threshold) places[count++] = place;
  }
  return count;
}

}  // namespace
}  // namespace hingewood::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hingewood::simd {

HWY_EXPORT(find_highest);
HWY_EXPORT(find_above);

double highest_score(const Scores& scores) { return HWY_DYNAMIC_DISPATCH(find_highest)(scores); }

std::size_t places_above(const Scores& scores, double threshold, std::size_t* places) {
  return HWY_DYNAMIC_DISPATCH(find_above)(scores, threshold, places);
}

}  // namespace hingewood::simd
#endif
