#pragma once

#include <cstddef>
#include <cstdint>

namespace hingewood::simd {

template <class Count>
struct ClassMember {
  std::uint32_t label;
  Count weight;
};

/// A search for the bins of a histogram that may hold a node's best cut by Gini impurity.
/// It works in floats and allows for their error, so it never rules out the best.
struct GiniScreen {
  static constexpr std::size_t most_bins = 1024;
  static constexpr double most_weight = 0x1p24;  ///< Floats count exactly up to here.

  /// The cells that `table` and `lefts` need.
  static constexpr std::size_t table_size(std::size_t bins, std::size_t classes) {
    return (bins + 64) * classes;
  }

  const ClassMember<std::int32_t>* members;
  std::size_t count;
  const std::int32_t* totals;
  std::size_t classes;

  /// Padded. A member's bin is `(code - low) >> shift`.
  const std::uint32_t* codes;
  std::uint32_t low;
  unsigned shift;
  std::size_t bins;
  /// A cut is of no use if its sides' impurities times their weights add up to more.
  double ceiling;

  std::int32_t* table;       ///< Work space.
  std::uint32_t* promising;  ///< Out: rising bins.
  /// Out: for each of them the classes' weights in the bins before it. Without a shift the only
  /// cut is the one after the bin, and they include the bin itself.
  std::int32_t* lefts;
};

/// Returns the number of promising bins.
using GiniScreener = std::size_t (*)(const GiniScreen& screen);

/// For the best instruction set of this CPU.
GiniScreener gini_screener();

}  // namespace hingewood::simd
