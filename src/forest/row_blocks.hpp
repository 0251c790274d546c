#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "core/parallel.hpp"
#include "forest/walker.hpp"

/// What prediction and the out-of-bag estimate share: blocks of rows, and the sum over trees.
namespace hingewood::forest {

/// A block of rows, and one thread's room to walk it.
struct RowBlock {
  RowBlock(const PackedTrees& forest, const Matrix& matrix, std::size_t most_rows)
      : keys(forest.slots, matrix, most_rows), walker(forest, keys, most_rows), rows(most_rows) {}

  std::size_t begin = 0;
  std::size_t size = 0;
  KeyBlock keys;
  Walker walker;
  std::vector<std::uint32_t> rows;
  Buffer<double> means;
};

/// Long blocks fetch each tree less often, but their keys must stay in the cache.
inline std::size_t rows_per_block(const PackedTrees& forest, std::size_t rows) {
  constexpr std::size_t cached_keys = std::size_t{1} << 16;
  constexpr std::size_t most_keys = std::size_t{1} << 19;
  const std::size_t width = forest.slots.count() + forest.outputs();
  const std::size_t wanted = std::clamp<std::size_t>(cached_keys / width, 256, 2048);
  const std::size_t most = std::clamp<std::size_t>(most_keys / width, 1, wanted);
  return block_count(rows, round_up(block_count(rows, most), thread_count()));
}

/// Calls `use(block)` for blocks that cover the matrix, on the caller's threads.
template <class Use>
void for_each_block(const PackedTrees& forest, const Matrix& matrix, const Context& context,
                    Use use) {
  const std::size_t rows = matrix.rows();
  if (rows == 0) return;
  const std::size_t length = rows_per_block(forest, rows);
  std::atomic<std::size_t> next = 0;
  parallel_for(std::min(thread_count(), block_count(rows, length)), [&](std::size_t /*thread*/) {
    RowBlock block(forest, matrix, length);
    while ((block.begin = next.fetch_add(length)) < rows) {
      context.throw_if_cancelled();
      block.size = std::min(length, rows - block.begin);
      block.keys.read(block.begin, block.begin + block.size);
      use(block);
    }
  });
}

/// Adds what a leaf says to a row's sums.
inline void add_outcome(const PackedTree& tree, std::size_t class_count, std::uint32_t outcome,
                        double* sums) {
  if (class_count == 0) {
    *sums += tree.values[outcome];
  } else if (outcome < class_count) {
    sums[outcome] += 1;
  } else {
    for (const LeafShare* entry = &tree.shares[outcome - class_count];; ++entry) {
      sums[entry->label] += entry->share;
      if (entry->is_last) break;
    }
  }
}

/// Walks some of a block's rows down one tree, and adds to the block's row-major `sums`.
inline void add_tree(const PackedTrees& forest, std::size_t tree, RowBlock& block,
                     std::span<const std::uint32_t> rows, double* sums) {
  const std::size_t* leaves = block.walker.walk_rows(tree, rows);
  const PackedTree& packed = forest.trees[tree];
  const std::size_t class_count = forest.class_count;
  const std::size_t width = forest.outputs();
  std::visit(
      [&](const auto& nodes) {
        for (const std::uint32_t row : rows) {
          add_outcome(packed, class_count, nodes[leaves[row]].wide().test, sums + (row * width));
        }
      },
      forest.nodes);
}

}  // namespace hingewood::forest
