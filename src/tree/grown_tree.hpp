#pragma once

#include <cstdint>
#include <list>
#include <span>
#include <utility>
#include <vector>

#include "hingewood/tree.hpp"
#include "tree/criteria/scorer.hpp"
#include "tree/growth_rules.hpp"

namespace hingewood::tree {

/// Rising, with room for the padding.
std::vector<Row> rows_with_weight(std::span<const double> weights);

/// A tree while it grows. Children are made in pairs, in any order.
struct GrownTree {
  struct Node {
    Node(std::uint32_t first, std::uint32_t past) : begin(first), end(past) {}

    std::uint32_t begin = 0;  ///< In `rows`.
    std::uint32_t end = 0;
    std::uint32_t left = 0;     ///< The right child is the next. Zero for a leaf.
    bool has_branches = false;  ///< It is a link in the chain of a multiway split.
    NodeTotals totals = {};
    /// Its `missing_left` counts only if it `saw_missing`. For categories, the threshold is the
    /// place in `category_sides` of the left side's list, which the right side's follows.
    TreeNode split = {};
  };

  /// A root with these rows, which rise.
  explicit GrownTree(std::vector<Row> root_rows);

  [[nodiscard]] std::span<const Row> rows_of(std::size_t node) const {
    return std::span(rows).subspan(nodes[node].begin, nodes[node].end - nodes[node].begin);
  }

  std::vector<Node> nodes;
  std::vector<Row> rows;  ///< Padded.
  std::vector<std::vector<std::uint32_t>> category_sides;
  /// Those that grow apart, each with the node here that is its root.
  std::list<std::pair<std::size_t, GrownTree>> subtrees;

  /// Gives the node two children, the right one from the row at `middle` on. Returns the left one.
  std::size_t add_children(std::size_t node, std::uint32_t middle);

  /// Moves the `subtrees`, and theirs, into this tree.
  void join_subtrees();

  /// The finished tree. `weights` are those that it grew with.
  [[nodiscard]] Tree finish(const TreeData& data, std::span<const double> weights,
                            const GrowthRules& rules) &&;
};

}  // namespace hingewood::tree
