#include "forest/walker.hpp"

#include <algorithm>
#include <array>

namespace hingewood::forest {
namespace {

using simd::Key;

/// What a step must look out for. Each costs time, so each is compiled in only where needed.
enum Check : std::uint8_t { for_missing = 1, for_rounding = 2, for_categories = 4, for_all = 7 };

/// The walks whose nodes stay in registers.
constexpr std::size_t lanes = 10;
/// The steps between two sweeps for finished walks. Few finish near the root.
constexpr std::size_t first_steps = 10;
constexpr std::size_t later_steps = 6;

/// The tree or the row that some walks have in common.
struct WalkBatch {
  const PackedTrees* forest;
  const KeyBlock* block;
  bool is_tree;
  std::size_t number;

  [[nodiscard]] std::size_t tree(std::size_t walk) const { return is_tree ? number : walk; }
  [[nodiscard]] std::size_t row(std::size_t walk) const { return is_tree ? walk : number; }
};

[[gnu::noinline]] bool original_goes_right(const WalkBatch& batch, std::size_t walk,
                                           std::size_t node) {
  const Tree& tree = batch.forest->originals[batch.tree(walk)];
  const TreeNode& split = tree.nodes[batch.forest->origins[node]];
  return !tree.goes_left(split, batch.block->cell(batch.row(walk), split.column));
}

[[gnu::noinline]] bool code_goes_right(const WalkBatch& batch, std::size_t walk, std::size_t node,
                                       std::uint32_t test, Key code) {
  const bool missing_left = batch.forest->missing_left[node] != 0;
  if (code == simd::missing_key) return !missing_left;
  if (test == PackedTree::no_bitset) return original_goes_right(batch, walk, node);
  const std::uint32_t* bitset = &batch.forest->trees[batch.tree(walk)].bitsets[test];
  const std::uint32_t bit = code - bitset[0];
  const bool is_listed = bit < bitset[1] && ((bitset[2 + (bit / 32)] >> (bit % 32)) & 1) != 0;
  return is_listed == missing_left;
}

/// Hides where a value came from. Otherwise the compiler regroups a step's sums and loads, and the
/// step takes half as long again.
template <class Integer>
[[gnu::always_inline]] inline Integer opaque(Integer value) {
  asm("" : "+r"(value));
  return value;
}

WideNode load(const WideNode& node) { return node; }
WideNode load(const NarrowNode& node) { return NarrowNode{opaque(node.word)}.wide(); }

/// Starts to bring the first few of some nodes into the second cache, and drops them from the span.
template <class Node>
void fetch_some(std::span<const Node>& nodes) {
  constexpr std::size_t line = 64 / sizeof(Node);
  constexpr std::size_t lines = 12;
  if (nodes.size() < lines * line) return;
  for (std::size_t turn = 0; turn < lines; ++turn) __builtin_prefetch(&nodes[turn * line], 0, 2);
  nodes = nodes.subspan(lines * line);
}

template <class Node, unsigned Checks>
class Stepper {
 public:
  Stepper(const WalkBatch& batch, const Node* nodes)
      : batch_(&batch),
        nodes_(nodes),
        missing_left_(batch.forest->missing_left.data()),
        first_masked_(batch.forest->slots.first_masked()),
        first_listed_(batch.forest->slots.first_listed()) {}

  /// In one tree. Meanwhile it fetches the next tree, which is far faster in order than on demand.
  [[gnu::noinline]] void finish_rows(Walk* walks, std::size_t count, std::size_t* leaves) const {
    const Stepper own = *this;  // A copy that no store can alias stays in registers.
    const PackedTrees& forest = *batch_->forest;
    const std::size_t next = (batch_->number + 1) % forest.trees.size();
    std::span ahead(nodes_ + forest.trees[next].root, forest.originals[next].nodes.size());
    std::size_t depth = forest.trees[batch_->number].depth;
    for (std::size_t steps = first_steps; count > 0; steps = later_steps) {
      steps = std::min(steps, depth);
      depth -= steps;
      // Copies of the last walk fill the last group.
      std::fill_n(walks + count, lanes - 1, walks[count - 1]);
      for (std::size_t first = 0; first < count; first += lanes) {
        fetch_some(ahead);
        own.advance(walks + first, steps);
      }
      count = own.drop_finished(walks, count, leaves);
    }
  }

  /// For one row. Its nodes are far apart, so each is asked for a whole turn before it is read.
  [[gnu::noinline]] void finish_trees(Walk* walks, std::size_t count, std::size_t* leaves) const {
    const Stepper own = *this;
    for (std::size_t steps = first_steps; count > 0; steps = later_steps) {
      for (std::size_t turn = 0; turn < steps; ++turn) {
#pragma GCC unroll 4
        for (Walk& walk : std::span(walks, count)) {
          walk.place = own.step(walk.place, walk);
          __builtin_prefetch(own.nodes_ + walk.place);
        }
      }
      count = own.drop_finished(walks, count, leaves);
    }
  }

 private:
  [[nodiscard, gnu::always_inline]] std::size_t step(std::size_t place, const Walk& walk) const {
    const auto [test, jump, slot] = load(nodes_[place]);
    const std::size_t left = opaque(place + jump);
    const Key key = walk.keys[slot];
    std::size_t right = key > test ? 1 : 0;
    if constexpr ((Checks & for_missing) != 0) {
      right -= (key == simd::missing_key ? 1 : 0) & missing_left_[place];
    }
    if constexpr ((Checks & for_categories) != 0) {
      if (slot >= first_listed_) [[unlikely]] {
        return left + (code_goes_right(*batch_, walk.number, place, test, key) ? 1 : 0);
      }
      const std::size_t is_masked = slot >= first_masked_ ? 1 : 0;
      right ^= (right ^ (test >> (key % 32))) & is_masked;
    }
    if constexpr ((Checks & for_rounding) != 0) {
      // The cell and the threshold lie between the same two floats.
      if (key - 1 == test && slot < first_masked_) [[unlikely]] {
        return left + (original_goes_right(*batch_, walk.number, place) ? 1 : 0);
      }
    }
    return left + right;
  }

  [[gnu::always_inline]] void advance(Walk* walks, std::size_t steps) const {
    std::array<std::size_t, lanes> places;
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < lanes; ++lane) places[lane] = walks[lane].place;
    for (std::size_t turn = 0; turn < steps; ++turn) {
      // The rows are read afresh, which leaves the registers to the places.
      asm("" ::: "memory");
#pragma GCC unroll 16
      for (std::size_t lane = 0; lane < lanes; ++lane)
        places[lane] = step(places[lane], walks[lane]);
    }
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < lanes; ++lane) walks[lane].place = opaque(places[lane]);
  }

  /// Records where each walk stands, and returns how many are left.
  [[gnu::always_inline]] std::size_t drop_finished(Walk* walks, std::size_t count,
                                                   std::size_t* leaves) const {
    std::size_t kept = 0;
    for (const Walk walk : std::span(walks, count)) {
      leaves[walk.number] = walk.place;
      walks[kept] = walk;
      kept += nodes_[walk.place].wide().slot != 0 ? 1 : 0;
    }
    return kept;
  }

  const WalkBatch* batch_;
  const Node* nodes_;
  const std::uint8_t* missing_left_;
  std::size_t first_masked_;
  std::size_t first_listed_;
};

/// Calls `use` with `checks` as a constant.
template <unsigned Candidate = 0, class Use>
void with_constant(unsigned checks, Use use) {
  if (checks == Candidate) {
    use(std::integral_constant<unsigned, Candidate>());
  } else if constexpr (Candidate < for_all) {
    with_constant<Candidate + 1>(checks, use);
  }
}

void finish(const WalkBatch& batch, Walk* walks, std::size_t count, std::size_t* leaves) {
  const Slots& slots = batch.forest->slots;
  unsigned checks = 0;
  if (batch.block->flags().missing) checks |= for_missing;
  if (batch.block->flags().rounded) checks |= for_rounding;
  if (slots.count() > slots.first_masked()) checks |= for_categories;
  std::visit(
      [&]<class Node>(const Buffer<Node>& nodes) {
        with_constant(checks, [&]<unsigned Checks>(std::integral_constant<unsigned, Checks>) {
          const Stepper<Node, Checks> stepper(batch, nodes.data());
          if (batch.is_tree) {
            stepper.finish_rows(walks, count, leaves);
          } else {
            stepper.finish_trees(walks, count, leaves);
          }
        });
      },
      batch.forest->nodes);
}

}  // namespace

Walker::Walker(const PackedTrees& forest, const KeyBlock& block, std::size_t most_rows)
    : forest_(&forest),
      block_(&block),
      leaves_(std::max(most_rows, forest.trees.size())),
      walks_(leaves_.size() + lanes) {}

const std::size_t* Walker::walk_rows(std::size_t tree, std::span<const std::uint32_t> rows) {
  const std::size_t root = forest_->trees[tree].root;
  const Key* keys = block_->keys(0);
  const std::size_t stride = block_->stride();
  Walk* walk = walks_.data();
  for (const std::size_t row : rows) *walk++ = {root, keys + (row * stride), row};
  finish({forest_, block_, true, tree}, walks_.data(), rows.size(), leaves_.data());
  return leaves_.data();
}

const std::size_t* Walker::walk_trees(std::size_t row) {
  const std::span trees = forest_->trees;
  const Key* keys = block_->keys(row);
  Walk* walks = walks_.data();
  for (std::size_t tree = 0; tree < trees.size(); ++tree)
    walks[tree] = {trees[tree].root, keys, tree};
  finish({forest_, block_, false, row}, walks, trees.size(), leaves_.data());
  return leaves_.data();
}

}  // namespace hingewood::forest
