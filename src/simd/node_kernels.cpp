#include "simd/node_kernels.hpp"

#include <algorithm>
#include <limits>

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/node_kernels.cpp"
#include <hwy/foreach_target.h>

#include "simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hingewood::simd::HWY_NAMESPACE {
namespace {

using Word = std::int32_t;  // Signed, because most instruction sets compare nothing else.
constexpr Tag<Word> tag;
constexpr std::size_t width = lanes<Word>;
static_assert(4 * width <= node_padding);

HWY_INLINE Vector<Word> load(const std::uint32_t* from) {
  return hn::BitCast(tag, hn::LoadU(Tag<std::uint32_t>(), from));
}

HWY_INLINE void store(Vector<Word> words, std::uint32_t* to) {
  hn::StoreU(hn::BitCast(Tag<std::uint32_t>(), words), Tag<std::uint32_t>(), to);
}

HWY_INLINE Vector<Word> all(std::size_t value) { return hn::Set(tag, static_cast<Word>(value)); }

template <class Cell>
CodeRange gather(const Cell* cells, std::size_t stride, const std::uint32_t* rows,
                 std::size_t count, std::uint32_t* codes) {
  // Plain loads, because gather instructions are no faster and on some CPUs much slower.
  const auto copy = [&](auto step, auto looks_ahead) {
    constexpr std::size_t ahead = node_padding - 8;
    for (std::size_t first = 0; first < count; first += 4) {
      HINGEWOOD_UNROLL
      for (std::size_t member = first; member < first + 4; ++member) {
        if (looks_ahead) __builtin_prefetch(cells + rows[member + ahead]);
        codes[member] = cells[rows[member] * step];
      }
    }
  };
  constexpr std::size_t cached_rows = 50'000;
  constexpr std::integral_constant<std::size_t, 1> one;
  if (stride != 1) {
    copy(stride, std::false_type());
  } else if (count > node_padding && rows[count - 1] > cached_rows) {
    copy(one, std::true_type());
  } else {
    copy(one, std::false_type());
  }
  const auto any = all(codes[0]);
  auto low = any;
  auto high = any;
  const auto include = [&](Vector<Word> some) HWY_ATTR {
    low = hn::Min(low, some);
    high = hn::Max(high, some);
  };
  std::size_t first = 0;
  for (; first + width < count; first += width) include(load(codes + first));
  include(hn::IfThenElse(hn::FirstN(tag, count - first), load(codes + first), any));
  return {static_cast<std::uint32_t>(hn::GetLane(hn::MinOfLanes(tag, low))),
          static_cast<std::uint32_t>(lane_maximum<Word>(high))};
}

template <std::size_t Vectors>
HWY_INLINE void rank_some(const std::uint32_t* keys, std::size_t count, std::size_t first,
                          std::uint32_t* ranks) {
  Vector<Word> own[Vectors];
  Vector<Word> smaller[Vectors];
  HINGEWOOD_UNROLL
  for (std::size_t part = 0; part < Vectors; ++part) {
    own[part] = load(keys + first + (part * width));
    smaller[part] = hn::Zero(tag);
  }
  for (std::size_t other = 0; other < count; ++other) {
    const auto key = all(keys[other]);
    HINGEWOOD_UNROLL
    for (std::size_t part = 0; part < Vectors; ++part) {
      smaller[part] = hn::Sub(smaller[part], hn::VecFromMask(tag, hn::Lt(key, own[part])));
    }
  }
  HINGEWOOD_UNROLL
  for (std::size_t part = 0; part < Vectors; ++part) {
    store(smaller[part], ranks + first + (part * width));
  }
}

void rank(const std::uint32_t* keys, std::size_t count, std::uint32_t* ranks) {
  std::size_t first = 0;
  for (; first + (2 * width) < count; first += 4 * width) rank_some<4>(keys, count, first, ranks);
  if (first < count) rank_some<2>(keys, count, first, ranks);
}

std::size_t select(const std::uint32_t* codes, std::size_t count, CodeRange range,
                   std::uint32_t* members) {
  std::size_t listed = 0;
  auto numbers = hn::Iota(tag, 0);
  for (std::size_t first = 0; first < count; first += width) {
    const auto some = load(codes + first);
    const auto outside = hn::Or(hn::Lt(some, all(range.low)), hn::Gt(some, all(range.high)));
    const auto inside = hn::AndNot(outside, hn::Lt(numbers, all(count)));
    store(chosen_first(numbers, inside), members + listed);
    listed += hn::CountTrue(tag, inside);
    numbers = hn::Add(numbers, all(width));
  }
  return listed;
}

PartitionResult partition(const std::uint32_t* codes, std::size_t count, std::uint32_t cut,
                          std::uint32_t* rows, std::uint32_t* spare) {
  // Up to the cut the difference wraps around, and so never is the least.
  constexpr Tag<std::uint32_t> natural;
  auto distances = hn::Set(natural, ~0U);
  std::size_t left = 0;
  std::size_t member = 0;
  for (; member + width <= count; member += width) {
    const auto some = load(codes + member);
    const auto own = load(rows + member);
    const auto goes_left = hn::Lt(some, all(cut + 1));
    distances = hn::Min(distances, hn::BitCast(natural, hn::Sub(some, all(cut + 1))));
    store(chosen_first(own, goes_left), rows + left);
    store(chosen_first(own, hn::Not(goes_left)), spare + member - left);
    left += hn::CountTrue(tag, goes_left);
  }
  std::uint32_t distance = hn::GetLane(hn::MinOfLanes(natural, distances));
  for (; member < count; ++member) {
    const std::uint32_t row = rows[member];
    distance = std::min(distance, codes[member] - cut - 1);
    rows[left] = spare[member - left] = row;
    left += static_cast<std::size_t>(codes[member] <= cut);
  }
  std::copy_n(spare, count - left, rows + left);
  return {static_cast<std::uint32_t>(left), cut + 1 + distance};
}

double squared_error_gains(const SquaredErrorCuts& given) {
  constexpr Tag<double> real;
  const SquaredErrorCuts cuts = given;
  const auto total = hn::Set(real, cuts.total_weight);
  const auto never = hn::Set(real, -std::numeric_limits<double>::infinity());
  const auto codes_from = [&](std::size_t place) {
    constexpr hn::Rebind<std::uint32_t, Tag<double>> halves;
    hn::Vec<decltype(halves)> members;
    hn::Vec<decltype(halves)> codes;
    hn::LoadInterleaved2(halves, cuts.members + (2 * place), members, codes);
    return hn::PromoteTo(real, hn::BitCast(hn::Rebind<Word, Tag<double>>(), codes));
  };
  auto best = never;
  for (std::size_t first = 0; first < cuts.count; first += lanes<double>) {
    const auto weight = hn::LoadU(real, cuts.weights + first);
    const auto sum = hn::LoadU(real, cuts.sums + first);
    const auto counts = hn::And(hn::FirstN(real, cuts.count - first), hn::Lt(weight, total));
    const auto is_cut = hn::AndNot(hn::Eq(codes_from(first), codes_from(first + 1)), counts);
    const auto gain =
        hn::Div(hn::Mul(hn::Mul(sum, sum), total), hn::Mul(weight, hn::Sub(total, weight)));
    const auto kept = hn::IfThenElse(is_cut, gain, never);
    hn::StoreU(kept, real, cuts.sums + first);
    best = hn::Max(best, kept);
  }
  return lane_maximum<double>(best);
}

void sum_left_values(const std::uint32_t* codes, std::size_t count, std::uint32_t cut,
                     const double* members, double* sums) {
  constexpr Tag<double> real;
  constexpr hn::Rebind<std::uint32_t, Tag<double>> halves;
  constexpr hn::Rebind<Word, Tag<double>> signed_halves;
  const auto limit = hn::Set(real, cut);
  auto weight = hn::Zero(real);
  auto sum = weight;
  const auto add = [&](std::size_t first, auto is_member) HWY_ATTR {
    const auto some = hn::BitCast(signed_halves, hn::LoadU(halves, codes + first));
    const auto is_left = hn::And(is_member, hn::Le(hn::PromoteTo(real, some), limit));
    Vector<double> parts[3];
    hn::LoadInterleaved3(real, members + (3 * first), parts[0], parts[1], parts[2]);
    weight = hn::Add(weight, hn::IfThenElseZero(is_left, parts[0]));
    sum = hn::Add(sum, hn::IfThenElseZero(is_left, parts[1]));
  };
  std::size_t first = 0;
  for (; first + lanes<double> < count; first += lanes<double>)
    add(first, hn::FirstN(real, lanes<double>));
  add(first, hn::FirstN(real, count - first));
  sums[0] = lane_sum<double>(weight);
  sums[1] = lane_sum<double>(sum);
}

void sum_left_classes(const std::uint32_t* codes, std::size_t count, std::uint32_t cut,
                      const void* members, std::size_t classes, std::int32_t* sums) {
  constexpr Tag<std::uint32_t> natural;
  constexpr std::size_t together = 4;
  const auto* words = static_cast<const std::uint32_t*>(members);
  for (std::size_t lowest = 0; lowest < classes; lowest += together) {
    Vector<Word> totals[together] = {all(0), all(0), all(0), all(0)};
    for (std::size_t first = 0; first < count; first += width) {
      const auto some = hn::LoadU(natural, words + first);
      const auto is_left =
          hn::And(hn::FirstN(tag, count - first), hn::Lt(load(codes + first), all(cut + 1)));
      const auto weights = hn::IfThenElseZero(is_left, hn::BitCast(tag, hn::ShiftRight<16>(some)));
      const auto labels = hn::And(hn::BitCast(tag, some), all(0xffff));
      HINGEWOOD_UNROLL
      for (std::size_t each = 0; each < together; ++each) {
        totals[each] =
            hn::Add(totals[each], hn::IfThenElseZero(hn::Eq(labels, all(lowest + each)), weights));
      }
    }
    HINGEWOOD_UNROLL
    for (std::size_t each = 0; each < together; ++each)
      sums[lowest + each] = lane_sum<Word>(totals[each]);
  }
}

NodeKernels own_node_kernels() {
  return {
      gather<std::uint8_t>, gather<std::uint16_t>, gather<std::uint32_t>, rank, select, partition,
      squared_error_gains,  sum_left_values,       sum_left_classes};
}

}  // namespace
}  // namespace hingewood::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hingewood::simd {

HWY_EXPORT(own_node_kernels);

NodeKernels node_kernels() { return HWY_DYNAMIC_DISPATCH(own_node_kernels)(); }

}  // namespace hingewood::simd
#endif
