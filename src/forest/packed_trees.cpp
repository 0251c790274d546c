#include "forest/packed_trees.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "core/parallel.hpp"
#include "simd/order_keys.hpp"
#include "tree/leaf_outputs.hpp"

namespace hingewood::forest {
namespace {

std::size_t classes_or_outputs(const Tree& tree) {
  return tree.more_targets.empty() ? tree.class_count : tree.outputs();
}

bool fits_mask(std::span<const std::uint32_t> codes) {
  return codes.empty() || codes.back() < Slots::last_mask_code;
}

template <class Wanted>
ColumnSet columns_read(std::span<const Tree> trees, std::size_t columns, Wanted wanted) {
  std::vector<std::vector<std::uint32_t>> found(trees.size());
  parallel_for(trees.size(), [&](std::size_t index) {
    const Tree& tree = trees[index];
    found[index] = ColumnSet::read_by(tree.nodes, columns,
                                      [&](const TreeNode& node) { return wanted(tree, node); });
  });
  std::vector<std::uint32_t> all;
  for (const auto& some : found) all.insert(all.end(), some.begin(), some.end());
  return ColumnSet(all);
}

Slots assign_slots(std::span<const Tree> trees, std::size_t columns) {
  Slots slots;
  slots.numbers = columns_read(
      trees, columns, [](const Tree&, const TreeNode& node) { return !node.on_categories; });
  // A run of columns is read so much faster that it pays to fill a few gaps.
  const auto read = slots.numbers.members();
  if (!read.empty() && read.back() < read.size() + (read.size() / 2)) {
    std::vector<std::uint32_t> run(read.back() + 1);
    std::iota(run.begin(), run.end(), 0);
    slots.numbers = ColumnSet(run);
  }
  if (std::ranges::all_of(trees, [](const Tree& tree) { return tree.category_lists.empty(); })) {
    return slots;
  }
  slots.masked = columns_read(trees, columns, [](const Tree& tree, const TreeNode& node) {
    return node.on_categories && fits_mask(tree.listed_categories(node));
  });
  slots.listed = columns_read(trees, columns, [](const Tree& tree, const TreeNode& node) {
    return node.on_categories && !fits_mask(tree.listed_categories(node));
  });
  return slots;
}

std::uint32_t mask_of(std::span<const std::uint32_t> codes, bool missing_left) {
  std::uint32_t listed = 0;
  for (const std::uint32_t code : codes) listed |= std::uint32_t{1} << code;
  return missing_left ? listed : ~listed;
}

std::uint32_t add_bitset(std::span<const std::uint32_t> codes, std::vector<std::uint32_t>& words) {
  const std::uint32_t bits = codes.back() - codes.front() + 1;
  const std::size_t length = block_count(bits, 32);
  // Or a column of unique names would take memory quadratic in the rows.
  if (length > 8 + (2 * codes.size())) return PackedTree::no_bitset;
  const std::size_t start = words.size();
  if (start >= PackedTree::no_bitset) return PackedTree::no_bitset;
  words.insert(words.end(), {codes.front(), bits});
  words.resize(words.size() + length);
  for (const std::uint32_t code : codes) {
    const std::uint32_t bit = code - codes.front();
    words[start + 2 + (bit / 32)] |= std::uint32_t{1} << (bit % 32);
  }
  return static_cast<std::uint32_t>(start);
}

/// Fills the side arrays of the leaves, and returns each one's outcome.
std::vector<std::uint32_t> pack_leaves(const Tree& tree, Voting voting, PackedTree& packed) {
  std::vector<std::uint32_t> outcomes(tree.leaves.size());
  if (!tree.more_targets.empty()) {
    const tree::LeafOutputs outputs(tree, voting == Voting::hard, 1);
    const std::size_t width = tree.outputs();
    for (std::uint32_t leaf = 0; leaf < outcomes.size(); ++leaf) {
      outcomes[leaf] = static_cast<std::uint32_t>(width + packed.shares.size());
      for (const auto [output, value] : outputs.of({.link = leaf}))
        packed.shares.push_back({.label = output, .share = value});
      packed.shares.back().is_last = true;
    }
    return outcomes;
  }
  if (tree.class_count == 0) {
    std::iota(outcomes.begin(), outcomes.end(), 0);
    packed.values.resize(outcomes.size());
    std::ranges::transform(tree.leaf_summaries, packed.values.begin(), &NodeSummary::value);
    return outcomes;
  }
  std::span<const ClassShare> later = tree.shares;
  for (std::size_t leaf = 0; leaf < outcomes.size(); ++leaf) {
    const auto shares = later.first(tree.leaves[leaf].share_count);
    later = later.subspan(shares.size());
    if (voting == Voting::hard || (shares.size() == 1 && shares.front().share == 1)) {
      outcomes[leaf] = tree::leading_label(shares);
      continue;
    }
    outcomes[leaf] = static_cast<std::uint32_t>(tree.class_count + packed.shares.size());
    for (const ClassShare& entry : shares) {
      packed.shares.push_back({.label = entry.label, .share = entry.share});
    }
    if (shares.empty()) packed.shares.emplace_back();
    packed.shares.back().is_last = true;
  }
  packed.shares.shrink_to_fit();
  return outcomes;
}

/// Returns false if a jump is too long for the field.
template <class Node>
bool pack_tree(PackedTrees& forest, std::size_t index, Voting voting, Node* nodes) {
  const Tree& tree = forest.originals[index];
  const Slots& slots = forest.slots;
  PackedTree& packed = forest.trees[index];
  packed = {.root = packed.root, .values = {}, .shares = {}, .bitsets = {}};
  const auto outcomes = pack_leaves(tree, voting, packed);
  nodes += packed.root;
  std::uint8_t* missing_left = &forest.missing_left[packed.root];
  // The origins are also the queue of the search.
  std::uint32_t* origins = &forest.origins[packed.root];
  origins[0] = 0;
  for (std::size_t place = 0, level_end = 1, end = 1; place < end; ++place) {
    if (place == level_end) {
      level_end = end;
      ++packed.depth;
    }
    const TreeNode node = tree.nodes[origins[place]];
    missing_left[place] = node.missing_left ? 1 : 0;
    if (node.is_leaf) {
      nodes[place] = Node::from({outcomes[node.link], 0, 0});
      continue;
    }
    if (end - place > Node::largest_field) return false;
    const auto put = [&](std::uint32_t test, std::size_t slot) {
      nodes[place] = Node::from(
          {test, static_cast<std::uint32_t>(end - place), static_cast<std::uint32_t>(slot)});
    };
    if (!node.on_categories) {
      put(simd::key_below(node.threshold), Slots::first_number + slots.numbers.place(node.column));
    } else if (const auto codes = tree.listed_categories(node); fits_mask(codes)) {
      put(mask_of(codes, node.missing_left),
          slots.first_masked() + slots.masked.place(node.column));
    } else {
      put(add_bitset(codes, packed.bitsets),
          slots.first_listed() + slots.listed.place(node.column));
    }
    origins[end++] = origins[place] + 1;
    origins[end++] = node.link;
    __builtin_prefetch(&tree.nodes[node.link]);
  }
  return true;
}

template <class Node>
bool pack_all(PackedTrees& forest, Voting voting) {
  if (forest.slots.count() > Node::largest_field) return false;
  auto& nodes = forest.nodes.emplace<Buffer<Node>>(forest.origins.size());
  std::atomic<bool> fits = true;
  parallel_for(forest.trees.size(), [&](std::size_t index) {
    if (fits && !pack_tree(forest, index, voting, nodes.data())) fits = false;
  });
  return fits;
}

}  // namespace

PackedTrees::PackedTrees(std::span<const Tree> fitted, std::size_t width, Voting voting)
    : originals(fitted),
      columns(width),
      class_count(fitted.empty() ? 0 : classes_or_outputs(fitted.front())),
      slots(assign_slots(fitted, columns)),
      trees(fitted.size()) {
  std::size_t total = 0;
  for (std::size_t index = 0; index < fitted.size(); ++index) {
    trees[index].root = total;
    total += fitted[index].nodes.size();
  }
  origins.reset(total);
  missing_left.reset(total);
  if (!pack_all<NarrowNode>(*this, voting)) pack_all<WideNode>(*this, voting);
}

}  // namespace hingewood::forest
