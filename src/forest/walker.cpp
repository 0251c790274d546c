#include "forest/walker.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <type_traits>

namespace hingewood {
namespace {

using simd::Key;

/// What a step must look out for. Each costs time, so each is compiled in only where needed.
enum Care : std::uint8_t { for_missing = 1, for_rounding = 2, for_categories = 4, for_all = 7 };

/// Walks are numbered by their row if they share a tree, and by their tree if they share a row.
struct Walks {
  const PackedTrees* forest;
  const KeyBlock* block;
  bool share_tree;
  std::size_t shared;

  [[nodiscard]] std::size_t tree(std::size_t walk) const { return share_tree ? shared : walk; }
  [[nodiscard]] std::size_t row(std::size_t walk) const { return share_tree ? walk : shared; }
};

[[gnu::noinline]] bool original_goes_right(const Walks& walks, std::size_t walk, std::size_t node) {
  const Tree& tree = walks.forest->originals[walks.tree(walk)];
  const TreeNode& split = tree.nodes[walks.forest->origins[node]];
  const double cell = walks.block->cell(walks.row(walk), split.column);
  if (!split.on_categories) return cell > split.threshold;
  return std::ranges::binary_search(tree.listed_categories(split), cell, std::less()) ==
         split.missing_left;
}

[[gnu::noinline]] bool code_goes_right(const Walks& walks, std::size_t walk, std::size_t node,
                                       std::uint32_t test, Key code) {
  const bool missing_left = walks.forest->missing_left[node] != 0;
  if (code == simd::missing_key) return !missing_left;
  if (test == PackedTree::no_bitset) return original_goes_right(walks, walk, node);
  const std::uint32_t* bitset = &walks.forest->trees[walks.tree(walk)].bitsets[test];
  const std::uint32_t bit = code - bitset[0];
  const bool is_listed = bit < bitset[1] && ((bitset[2 + (bit / 32)] >> (bit % 32)) & 1) != 0;
  return is_listed == missing_left;
}

template <class Node, unsigned Cares>
class Walker {
 public:
  Walker(const Walks& walks, const Node* nodes)
      : walks_(&walks),
        nodes_(nodes),
        missing_left_(walks.forest->missing_left.data()),
        keys_(walks.block->keys(walks.row(0))),
        stride_(walks.share_tree ? walks.block->stride() : 0),
        first_masked_(walks.forest->slots.first_masked()),
        first_listed_(walks.forest->slots.first_listed()) {}

  /// Moves `places[walk]` down to a leaf for each of `walks`.
  void finish(std::span<const std::uint32_t> walks, std::uint32_t* spare,
              std::size_t* places) const {
    while (!walks.empty()) {
      std::size_t kept = 0;
      std::size_t next = 0;
      for (; next + lanes <= walks.size(); next += lanes) {
        kept += advance<lanes>(&walks[next], spare + kept, places);
      }
      for (; next < walks.size(); ++next) kept += advance<1>(&walks[next], spare + kept, places);
      walks = {spare, kept};
    }
  }

 private:
  static constexpr std::size_t lanes = 6;
  static constexpr std::size_t steps = 4;

  [[gnu::always_inline]] std::size_t step(std::size_t place, const Key* keys,
                                          const std::uint32_t* walk) const {
    const Node& node = nodes_[place];
    const Key key = keys[node.slot];
    std::size_t right = key > node.test ? 1 : 0;
    if constexpr ((Cares & for_missing) != 0) {
      right -= (key == simd::missing_key ? 1 : 0) & missing_left_[place];
    }
    if constexpr ((Cares & for_categories) != 0) {
      if (node.slot >= first_listed_) [[unlikely]] {
        return place + node.jump + (code_goes_right(*walks_, *walk, place, node.test, key) ? 1 : 0);
      }
      const std::size_t is_masked = node.slot >= first_masked_ ? 1 : 0;
      right ^= (right ^ (node.test >> (key % 32))) & is_masked;
    }
    if constexpr ((Cares & for_rounding) != 0) {
      // The cell and the threshold lie between the same two floats.
      if (key - 1 == node.test && node.slot < first_masked_) [[unlikely]] {
        right = original_goes_right(*walks_, *walk, place) ? 1 : 0;
      }
    }
    return place + node.jump + right;
  }

  /// Takes some steps on some walks. Lists those that are unfinished and returns their count.
  template <std::size_t Lanes>
  [[gnu::always_inline]] std::size_t advance(const std::uint32_t* walks, std::uint32_t* unfinished,
                                             std::size_t* places) const {
    std::array<std::size_t, Lanes> place;
    std::array<const Key*, Lanes> keys;
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < Lanes; ++lane) {
      place[lane] = places[walks[lane]];
      keys[lane] = keys_ + (walks[lane] * stride_);
    }
    for (std::size_t turn = 0; turn < steps; ++turn) {
#pragma GCC unroll 16
      for (std::size_t lane = 0; lane < Lanes; ++lane) {
        place[lane] = step(place[lane], keys[lane], walks + lane);
      }
    }
    std::size_t kept = 0;
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < Lanes; ++lane) {
      const std::uint32_t walk = walks[lane];
      places[walk] = place[lane];
      unfinished[kept] = walk;
      kept += nodes_[place[lane]].slot != 0 ? 1 : 0;
    }
    return kept;
  }

  const Walks* walks_;
  const Node* nodes_;
  const std::uint8_t* missing_left_;
  const Key* keys_;
  std::size_t stride_;
  std::size_t first_masked_;
  std::size_t first_listed_;
};

/// Calls `use` with `cares` as a constant.
template <unsigned Candidate = 0, class Use>
void with_constant(unsigned cares, Use use) {
  if (cares == Candidate) {
    use(std::integral_constant<unsigned, Candidate>());
  } else if constexpr (Candidate < for_all) {
    with_constant<Candidate + 1>(cares, use);
  }
}

void finish(const Walks& walks, std::span<const std::uint32_t> numbers, std::uint32_t* spare,
            std::size_t* places) {
  const Slots& slots = walks.forest->slots;
  unsigned cares = 0;
  if (walks.block->doubts().missing) cares |= for_missing;
  if (walks.block->doubts().rounded) cares |= for_rounding;
  if (slots.count() > slots.first_masked()) cares |= for_categories;
  std::visit(
      [&]<class Node>(const Buffer<Node>& nodes) {
        with_constant(cares, [&](auto constant) {
          Walker<Node, constant.value>(walks, nodes.data()).finish(numbers, spare, places);
        });
      },
      walks.forest->nodes);
}

}  // namespace

void walk_rows(const PackedTrees& forest, std::size_t tree, const KeyBlock& block,
               std::span<const std::uint32_t> rows, std::uint32_t* spare, std::size_t* leaves) {
  const std::size_t root = forest.trees[tree].root;
  for (const std::uint32_t row : rows) leaves[row] = root;
  finish({&forest, &block, true, tree}, rows, spare, leaves);
}

void walk_trees(const PackedTrees& forest, const KeyBlock& block, std::size_t row,
                std::uint32_t* spare, std::size_t* leaves) {
  const std::size_t count = forest.trees.size();
  std::ranges::transform(forest.trees, leaves, &PackedTree::root);
  std::iota(spare, spare + count, 0);
  finish({&forest, &block, false, row}, {spare, count}, spare, leaves);
}

}  // namespace hingewood
