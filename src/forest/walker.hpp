#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/buffer.hpp"
#include "forest/key_block.hpp"
#include "forest/packed_trees.hpp"

namespace hingewood::forest {

/// One row on its way down one tree.
struct Walk {
  std::size_t place;
  const simd::Key* keys;
  std::size_t number;  ///< Its row if the walks share a tree, and its tree if they share a row.
};

/// Takes many walks at once, so that the wait for one's next node is spent on the others.
class Walker {
 public:
  /// The forest and the block outlive this.
  Walker(const PackedTrees& forest, const KeyBlock& block, std::size_t most_rows);

  /// The packed node that each of the block's `rows` reaches in one tree, indexed by row.
  const std::size_t* walk_rows(std::size_t tree, std::span<const std::uint32_t> rows);

  /// The packed node that one of the block's rows reaches in each tree.
  const std::size_t* walk_trees(std::size_t row);

 private:
  const PackedTrees* forest_;
  const KeyBlock* block_;
  Buffer<std::size_t> leaves_;
  Buffer<Walk> walks_;
};

}  // namespace hingewood::forest
