#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace hingewood::simd {

template <class Count>
struct ClassMember {
  std::uint32_t label;
  Count weight;
};

/// Half the size, since a node fetches each of its rows from anywhere. Vector code reads it as
/// one word with the label in the low half, which is how little-endian machines lay it out.
template <>
struct ClassMember<std::int32_t> {
  std::uint32_t label : 16;
  std::uint32_t weight : 16;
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

  const ClassMember<std::int32_t>* members;  ///< Padded.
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

/// A node so light that a byte holds each class's weight. Every member's code is tried as a cut
/// against all the others at once, which needs no table and hardly a branch.
struct SmallGiniNode {
  static constexpr std::size_t most_members = 64;
  static constexpr std::size_t most_classes = 16;
  static constexpr double most_weight = 255;
  using Tally = std::array<std::uint32_t, most_classes / 4>;

  std::size_t count;
  std::size_t classes;
  const std::int32_t* totals;
  std::array<Tally, most_members> tallies;  ///< A member's weight, in its class's byte.
};

struct SmallCut {
  double squares;  ///< The sum over both sides of their classes' squared weights over their weight.
  std::uint32_t code;
};

struct SmallGiniKernel {
  std::size_t lanes;
  /// The lowest of the best cuts, exactly. The codes are padded, and not all the same.
  SmallCut (*best_cut)(const SmallGiniNode& node, const std::uint32_t* codes);
};

// For the best instruction set of this CPU.
GiniScreener gini_screener();
SmallGiniKernel small_gini_kernel();

}  // namespace hingewood::simd
