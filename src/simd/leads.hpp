#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace hingewood::simd {

/// The words of a bitset here are a multiple of this.
constexpr std::size_t lead_words = 8;

/// Bitsets of one length, one after another: some rows, and those of two classes.
struct LeadBits {
  std::span<const std::uint64_t> rows;
  const std::uint64_t* first;
  const std::uint64_t* second;
  std::size_t words;  ///< Of one bitset.
};

/// For each word, the most that a class can lead the other by within it, counting the rows from the
/// start of the bitset: its lead before the word, plus its rows in it. `highest` gets the greatest
/// of each bitset, for the first class and then for the second.
void bound_leads(const LeadBits& bits, std::int64_t* of_first, std::int64_t* of_second,
                 std::int64_t* highest);

}  // namespace hingewood::simd
