#include "simd/node_gini.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/node_gini.cpp"
#include <hwy/foreach_target.h>

#include "simd/vectors-inl.hpp"

// Each lane takes a run of consecutive bins, one in each step, so that running sums are sums of
// whole vectors. The table has a row for each step and in it a vector for each class. One more row
// in front holds what lies before each lane's run.

HWY_BEFORE_NAMESPACE();
namespace hingewood::simd::HWY_NAMESPACE {
namespace {

using Count = std::int32_t;
constexpr Tag<Count> whole;
constexpr Tag<std::uint32_t> natural;
constexpr Tag<float> real;
constexpr std::size_t width = lanes<Count>;
static_assert(2 * width <= GiniScreen::table_size(0, 1));

HWY_INLINE Vector<Count> all(std::size_t value) {
  return hn::Set(whole, static_cast<Count>(value));
}

/// For each lane, the sum of the lanes before it.
HWY_INLINE Vector<Count> sums_before(Vector<Count> counts) {
  auto sums = counts;
  HINGEWOOD_UNROLL
  for (std::size_t distance = 1; distance < width; distance *= 2) {
    const auto from = hn::Max(hn::Sub(hn::Iota(whole, 0), all(distance)), hn::Zero(whole));
    const auto moved = hn::TableLookupLanes(sums, hn::IndicesFromVec(whole, from));
    sums = hn::Add(sums, hn::IfThenZeroElse(hn::FirstN(whole, distance), moved));
  }
  return hn::Sub(sums, counts);
}

HWY_INLINE void fill(const GiniScreen& screen, std::size_t steps, std::size_t row_size,
                     Count* cells) {
  // Dividing by multiplying, which is exact because bins times steps is at most 2^20.
  const auto inverse = all(((1U << 20U) - 1) / static_cast<unsigned>(steps) + 1);
  constexpr std::size_t block = 256;
  constexpr std::size_t group = 4;
  HWY_ALIGN std::uint32_t places[block];
  HWY_ALIGN Count weights[block];
  const auto* codes = reinterpret_cast<const Count*>(screen.codes);
  const auto* members = reinterpret_cast<const Count*>(screen.members);
  for (std::size_t begin = 0; begin < screen.count; begin += block) {
    const std::size_t count = std::min(block, screen.count - begin);
    auto numbers = hn::Iota(whole, 0);
    // The last group is filled up with members of no weight in the first cell.
    for (std::size_t first = 0; first < (count + group - 1) / group * group; first += width) {
      const auto counts = hn::Lt(numbers, all(count));
      numbers = hn::Add(numbers, all(width));
      const auto member = hn::IfThenElseZero(counts, hn::LoadU(whole, members + begin + first));
      const auto offsets = hn::Sub(hn::LoadU(whole, codes + begin + first), all(screen.low));
      const auto bins =
          hn::ShiftRightSame(hn::IfThenElseZero(counts, offsets), static_cast<int>(screen.shift));
      const auto lane = hn::ShiftRight<20>(hn::Mul(bins, inverse));
      const auto step = hn::Sub(bins, hn::Mul(lane, all(steps)));
      const auto label = hn::ShiftLeft<std::countr_zero(width)>(hn::And(member, all(0xFFFF)));
      const auto place = hn::Add(hn::Add(hn::Mul(step, all(row_size)), lane), label);
      hn::Store(hn::BitCast(natural, place), natural, places + first);
      hn::Store(hn::BitCast(whole, hn::ShiftRight<16>(hn::BitCast(natural, member))), whole,
                weights + first);
    }
    for (std::size_t first = 0; first < count; first += group) {
      HINGEWOOD_UNROLL
      for (std::size_t member = first; member < first + group; ++member)
        cells[places[member]] += weights[member];
    }
  }
}

/// One side of several cuts. Its mass is twice the sum of the products of any two classes'
/// weights, over its weight. That has no difference in it, so a float is accurate.
struct Side {
  Vector<float> weight;
  Vector<float> products;

  HWY_INLINE void add(Vector<float> count) {
    products = hn::MulAdd(weight, count, products);
    weight = hn::Add(weight, count);
  }
  [[nodiscard]] HWY_INLINE Vector<float> half_mass() const {
    return hn::Div(products, hn::Max(weight, hn::Set(real, 1)));
  }
};

/// Half the mass that a cut of two classes leaves.
HWY_INLINE Vector<float> pair_mass(Vector<Count> first, Vector<Count> second, const Count* totals) {
  Side left = {hn::ConvertTo(real, first), hn::Zero(real)};
  left.add(hn::ConvertTo(real, second));
  Side right = {hn::ConvertTo(real, hn::Sub(hn::Set(whole, totals[0]), first)), hn::Zero(real)};
  right.add(hn::ConvertTo(real, hn::Sub(hn::Set(whole, totals[1]), second)));
  return hn::Add(left.half_mass(), right.half_mass());
}

/// What a unit of a class adds at least to the half mass of a side, which it joins with up to the
/// rest of its bin. The cuts within the bin cannot get below the sum of that on the cheaper sides.
class LeastGrowth {
 public:
  HWY_INLINE LeastGrowth(Vector<float> weight, Vector<float> half_mass, Vector<float> bin_weight)
      : weight_(weight),
        half_mass_(half_mass),
        rate_(hn::Div(hn::Set(real, 1), hn::Max(hn::Add(weight, bin_weight), hn::Set(real, 1)))) {}

  /// For a class that has `count` on the side.
  [[nodiscard]] HWY_INLINE Vector<float> of(Vector<float> count) const {
    return hn::Mul(hn::Sub(hn::Sub(weight_, count), half_mass_), rate_);
  }

 private:
  Vector<float> weight_;
  Vector<float> half_mass_;
  Vector<float> rate_;
};

/// The running sums of the table, for a step in each lane.
struct StepCounts {
  const Count* before;
  const Count* own;
  const Count* previous;  ///< Null in the first step.

  /// A class's weight up to the end of the bin, and up to its start.
  [[nodiscard]] HWY_INLINE Vector<Count> upto(std::size_t label) const {
    return hn::Add(hn::Load(whole, before + (label * width)),
                   hn::Load(whole, own + (label * width)));
  }
  [[nodiscard]] HWY_INLINE Vector<Count> earlier(std::size_t label) const {
    const auto base = hn::Load(whole, before + (label * width));
    return previous == nullptr ? base : hn::Add(base, hn::Load(whole, previous + (label * width)));
  }
};

/// Writes the screen's results for the bins whose bound is within the limit.
template <std::size_t Classes>
HWY_INLINE std::size_t list_bins(const GiniScreen& screen, std::size_t steps, const float* bounds,
                                 Vector<float> limit) {
  const std::size_t classes = Classes > 0 ? Classes : screen.classes;
  const std::size_t row_size = classes * width;
  std::size_t found = 0;
  HWY_ALIGN Count listed[GiniScreen::most_bins + width];
  // A bin is listed with its lane in the high bits, and so they sort as bins do.
  auto numbers = hn::ShiftLeft<16>(hn::Iota(whole, 0));
  for (std::size_t step = 0; step < steps; ++step, numbers = hn::Add(numbers, all(1))) {
    const auto is_low =
        hn::RebindMask(whole, hn::Le(hn::Load(real, bounds + (step * width)), limit));
    hn::StoreU(chosen_first(numbers, is_low), whole, listed + found);
    found += hn::CountTrue(whole, is_low);
  }
  if (found > 1) std::sort(listed, listed + found);
  for (std::size_t index = 0; index < found; ++index) {
    const std::size_t lane = static_cast<std::size_t>(listed[index]) >> 16U;
    const std::size_t step = static_cast<std::size_t>(listed[index]) & 0xFFFFU;
    screen.promising[index] = static_cast<std::uint32_t>((lane * steps) + step);
    const std::size_t row = step + (screen.shift == 0 ? 1 : 0);
    const Count counted = row > 0 ? 1 : 0;
    for (std::size_t label = 0; label < classes; ++label) {
      const Count* own = screen.table + (label * width) + lane;
      screen.lefts[(index * classes) + label] = *own + (counted * own[row * row_size]);
    }
  }
  return found;
}

/// `Classes` is their number, or zero for any.
template <std::size_t Classes>
std::size_t screen_bins(const GiniScreen& screen) {
  const std::size_t classes = Classes > 0 ? Classes : screen.classes;
  const std::size_t steps = (screen.bins + width - 1) / width;
  const std::size_t row_size = classes * width;
  Count* before = screen.table;
  Count* cells = before + row_size;
  for (std::size_t cell = 0; cell < steps * row_size; cell += width) {
    hn::Store(hn::Zero(whole), whole, cells + cell);
  }
  fill(screen, steps, row_size, cells);

  Side left = {hn::Zero(real), hn::Zero(real)};
  for (std::size_t label = 0; label < classes; ++label) {
    auto sum = hn::Zero(whole);
    for (std::size_t step = 0; step < steps; ++step) {
      Count* own = cells + (step * row_size) + (label * width);
      sum = hn::Add(sum, hn::Load(whole, own));
      hn::Store(sum, whole, own);
    }
    const auto earlier = sums_before(sum);
    hn::Store(earlier, whole, before + (label * width));
    left.add(hn::ConvertTo(real, earlier));
  }

  const auto never = hn::Set(real, std::numeric_limits<float>::infinity());
  HWY_ALIGN float bounds[GiniScreen::most_bins];
  auto least_mass = never;
  auto least_bound = never;
  auto left_mass = left.half_mass();
  for (std::size_t step = 0; step < steps; ++step) {
    const Count* own = cells + (step * row_size);
    const StepCounts sums = {before, own, step == 0 ? nullptr : own - row_size};
    const auto earlier_weight = left.weight;
    const auto earlier_mass = left_mass;
    Side right = left = {hn::Zero(real), hn::Zero(real)};
    for (std::size_t label = 0; label < classes; ++label) {
      const auto counts = sums.upto(label);
      left.add(hn::ConvertTo(real, counts));
      right.add(hn::ConvertTo(real, hn::Sub(hn::Set(whole, screen.totals[label]), counts)));
    }
    left_mass = left.half_mass();
    const auto right_mass = right.half_mass();
    const auto is_empty = hn::Eq(left.weight, earlier_weight);
    const auto is_no_cut = hn::Or(is_empty, hn::Eq(right.weight, hn::Zero(real)));
    const auto mass = hn::IfThenElse(is_no_cut, never, hn::Add(left_mass, right_mass));
    auto bound = mass;
    if (screen.shift > 0 && Classes == 2) {
      // The mass is concave in the two classes' weights, so it is least at a corner.
      bound = hn::Min(mass, hn::Min(pair_mass(sums.upto(0), sums.earlier(1), screen.totals),
                                    pair_mass(sums.earlier(0), sums.upto(1), screen.totals)));
    } else if (screen.shift > 0) {
      const auto bin_weight = hn::Sub(left.weight, earlier_weight);
      const LeastGrowth on_left(earlier_weight, earlier_mass, bin_weight);
      const LeastGrowth on_right(right.weight, right_mass, bin_weight);
      bound = hn::Add(earlier_mass, right_mass);
      for (std::size_t label = 0; label < classes; ++label) {
        const auto upto = hn::ConvertTo(real, sums.upto(label));
        const auto earlier = hn::ConvertTo(real, sums.earlier(label));
        const auto later = hn::Sub(hn::Set(real, static_cast<float>(screen.totals[label])), upto);
        bound = hn::MulAdd(hn::Sub(upto, earlier), hn::Min(on_left.of(earlier), on_right.of(later)),
                           bound);
      }
    }
    bound = hn::IfThenElse(is_empty, never, bound);
    hn::Store(bound, real, bounds + (step * width));
    least_mass = hn::Min(least_mass, mass);
    least_bound = hn::Min(least_bound, bound);
  }

  const float slack = 1 + (0x1p-21F * static_cast<float>(classes + 4));
  const auto ceiling = hn::Set(real, static_cast<float>(screen.ceiling / 2));
  const auto limit =
      hn::Mul(hn::Min(hn::MinOfLanes(real, least_mass), ceiling), hn::Set(real, slack));
  if (hn::AllTrue(real, hn::Gt(least_bound, limit))) return 0;

  return list_bins<Classes>(screen, steps, bounds, limit);
}

std::size_t screen_any(const GiniScreen& screen) {
  return screen.classes == 2 ? screen_bins<2>(screen) : screen_bins<0>(screen);
}

/// For each member from `first` on as the cut, `SmallCut::squares` as a fraction of whole numbers.
template <std::size_t Words>
HWY_INLINE void score_members(const SmallGiniNode& node, const Count* codes, std::size_t first,
                              Count* numerators, Count* denominators) {
  const auto own = hn::LoadU(whole, codes + first);
  Vector<Count> right[Words];
  HINGEWOOD_UNROLL
  for (auto& word : right) word = hn::Zero(whole);
  for (std::size_t member = 0; member < node.count; ++member) {
    const auto is_right = hn::Lt(own, hn::Set(whole, codes[member]));
    HINGEWOOD_UNROLL
    for (std::size_t word = 0; word < Words; ++word) {
      const auto tally = all(node.tallies[member][word]);
      right[word] = hn::Add(right[word], hn::IfThenElseZero(is_right, tally));
    }
  }
  auto weights = std::array{hn::Zero(real), hn::Zero(real)};
  auto squares = weights;
  HINGEWOOD_UNROLL
  for (std::size_t word = 0; word < Words; ++word) {
    for (std::size_t label = 4 * word; label < std::min(node.classes, (4 * word) + 4); ++label) {
      const auto count = hn::And(right[word], all(0xFF));
      right[word] = hn::ShiftRight<8>(right[word]);
      const std::array sides = {hn::ConvertTo(real, hn::Sub(all(node.totals[label]), count)),
                                hn::ConvertTo(real, count)};
      for (const std::size_t side : {0, 1}) {
        weights[side] = hn::Add(weights[side], sides[side]);
        squares[side] = hn::MulAdd(sides[side], sides[side], squares[side]);
      }
    }
  }
  // All of these are below 2^24, so floats hold them exactly.
  const auto numerator = hn::MulAdd(squares[0], weights[1], hn::Mul(squares[1], weights[0]));
  const auto denominator = hn::Max(hn::Mul(weights[0], weights[1]), hn::Set(real, 1));
  const auto counts = hn::FirstN(whole, node.count - first);
  hn::Store(hn::IfThenElseZero(counts, hn::NearestInt(numerator)), whole, numerators + first);
  hn::Store(hn::NearestInt(denominator), whole, denominators + first);
}

template <std::size_t Words>
SmallCut best_small_cut(const SmallGiniNode& node, const Count* codes) {
  HWY_ALIGN Count numerators[SmallGiniNode::most_members];
  HWY_ALIGN Count denominators[SmallGiniNode::most_members];
  for (std::size_t first = 0; first < node.count; first += width)
    score_members<Words>(node, codes, first, numerators, denominators);
  // Equal fractions give equal doubles, and those that differ do so by more than a tie.
  constexpr Tag<double> wide;
  auto best = hn::Zero(wide);
  auto best_code = best;
  for (std::size_t first = 0; first < node.count; first += lanes<double>) {
    const auto score =
        hn::Div(load_as_doubles(numerators + first), load_as_doubles(denominators + first));
    const auto code = load_as_doubles(codes + first);
    const auto lower = hn::IfThenElse(hn::Eq(score, best), hn::Min(code, best_code), best_code);
    best_code = hn::IfThenElse(hn::Gt(score, best), code, lower);
    best = hn::Max(best, score);
  }
  const auto most = hn::MaxOfLanes(wide, best);
  const auto tied = hn::IfThenElse(hn::Eq(best, most), best_code, hn::Set(wide, 0x1p32));
  return {hn::GetLane(most), static_cast<std::uint32_t>(hn::GetLane(hn::MinOfLanes(wide, tied)))};
}

SmallCut best_small_cut_of_any(const SmallGiniNode& node, const std::uint32_t* codes) {
  const auto* values = reinterpret_cast<const Count*>(codes);
  if (node.classes <= 4) return best_small_cut<1>(node, values);
  return node.classes <= 8 ? best_small_cut<2>(node, values) : best_small_cut<4>(node, values);
}

SmallGiniKernel own_small_gini_kernel() { return {width, best_small_cut_of_any}; }

GiniScreener own_gini_screener() { return screen_any; }

}  // namespace
}  // namespace hingewood::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hingewood::simd {

HWY_EXPORT(own_gini_screener);
HWY_EXPORT(own_small_gini_kernel);

SmallGiniKernel small_gini_kernel() { return HWY_DYNAMIC_DISPATCH(own_small_gini_kernel)(); }

GiniScreener gini_screener() { return HWY_DYNAMIC_DISPATCH(own_gini_screener)(); }

}  // namespace hingewood::simd
#endif
