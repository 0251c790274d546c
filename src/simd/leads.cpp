#include "simd/leads.hpp"

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/leads.cpp"
#include <hwy/foreach_target.h>

#include "simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hingewood::simd::HWY_NAMESPACE {
namespace {

using Counts = hn::CappedTag<std::int64_t, lead_words>;
constexpr Counts tag;
constexpr hn::RebindToUnsigned<Counts> bits_tag;
constexpr std::size_t width = hn::MaxLanes(tag);

HWY_INLINE auto from_lanes(hn::Vec<Counts> values, hn::Vec<Counts> lanes) {
  return hn::TableLookupLanes(values, hn::IndicesFromVec(tag, lanes));
}

/// Each lane's sum with those before it.
template <std::size_t Step = 1>
HWY_INLINE hn::Vec<Counts> running_sums(hn::Vec<Counts> values) {
  if constexpr (Step < width) {
    const auto sources = hn::Max(hn::Iota(tag, -std::int64_t{Step}), hn::Zero(tag));
    const auto earlier = hn::IfThenZeroElse(hn::FirstN(tag, Step), from_lanes(values, sources));
    return running_sums<2 * Step>(hn::Add(values, earlier));
  }
  return values;
}

void find_leads(const LeadBits& given, std::int64_t* of_first, std::int64_t* of_second,
                std::int64_t* highest) {
  const LeadBits bits = given;  // Or every store below would have it read again.
  for (std::size_t begin = 0; begin < bits.rows.size(); begin += bits.words) {
    auto lead = hn::Zero(tag);
    auto first_top = lead;
    auto second_top = lead;
    for (std::size_t word = begin; word < begin + bits.words; word += width) {
      const auto rows = hn::LoadU(bits_tag, bits.rows.data() + word);
      const auto gained = hn::BitCast(
          tag, hn::PopulationCount(hn::And(rows, hn::LoadU(bits_tag, bits.first + word))));
      const auto lost = hn::BitCast(
          tag, hn::PopulationCount(hn::And(rows, hn::LoadU(bits_tag, bits.second + word))));
      const auto sums = running_sums(hn::Sub(gained, lost));
      const auto after = hn::Add(lead, sums);
      const auto first = hn::Add(after, lost);
      const auto second = hn::Sub(gained, after);
      hn::StoreU(first, tag, of_first + word);
      hn::StoreU(second, tag, of_second + word);
      first_top = hn::Max(first_top, first);
      second_top = hn::Max(second_top, second);
      lead = hn::Add(lead, from_lanes(sums, hn::Set(tag, width - 1)));
    }
    *highest++ = hn::GetLane(hn::MaxOfLanes(tag, first_top));
    *highest++ = hn::GetLane(hn::MaxOfLanes(tag, second_top));
  }
}

}  // namespace
}  // namespace hingewood::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hingewood::simd {

HWY_EXPORT(find_leads);

void bound_leads(const LeadBits& bits, std::int64_t* of_first, std::int64_t* of_second,
                 std::int64_t* highest) {
  HWY_DYNAMIC_DISPATCH(find_leads)(bits, of_first, of_second, highest);
}

}  // namespace hingewood::simd
#endif
