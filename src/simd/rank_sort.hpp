#pragma once

#include <cstddef>
#include <cstdint>

namespace hingewood::simd {

/// `keys` and `ranks` have room for this many more than their count.
inline constexpr std::size_t rank_padding = 64;

/// Writes for each key the number of smaller ones. It compares every pair, but never branches, and
/// so beats other sorts up to a hundred keys or more.
using Ranker = void (*)(const std::int32_t* keys, std::size_t count, std::int32_t* ranks);

/// For the best instruction set of this CPU.
Ranker ranker();

}  // namespace hingewood::simd
