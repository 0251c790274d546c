#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "forest/key_block.hpp"
#include "forest/packed_trees.hpp"

/// Many walks at once, so that the wait for one's next node is spent on the others.
namespace hingewood {

/// Sets `leaves[row]` to the packed node that each of the block's `rows` reaches in one tree.
/// `spare` has room for as many numbers as `rows`.
void walk_rows(const PackedTrees& forest, std::size_t tree, const KeyBlock& block,
               std::span<const std::uint32_t> rows, std::uint32_t* spare, std::size_t* leaves);

/// Sets `leaves[tree]` to the packed node that one of the block's rows reaches in every tree.
/// `spare` has room for a number for each tree.
void walk_trees(const PackedTrees& forest, const KeyBlock& block, std::size_t row,
                std::uint32_t* spare, std::size_t* leaves);

}  // namespace hingewood
