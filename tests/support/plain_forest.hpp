#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "hingewood/matrix.hpp"
#include "hingewood/tree.hpp"

/// Prediction as `hingewood/tree.hpp` defines it, with no thought for speed.
namespace hingewood {

inline std::size_t plain_leaf(const Tree& tree, std::span<const double> row) {
  std::size_t index = 0;
  while (!tree.nodes[index].is_leaf) {
    const TreeNode& node = tree.nodes[index];
    const double cell = row[node.column];
    bool left = node.missing_left;
    if (node.on_categories) {
      for (const std::uint32_t code : tree.listed_categories(node)) {
        if (code == cell) left = !node.missing_left;
      }
    } else if (!std::isnan(cell)) {
      left = cell <= node.threshold;
    }
    index = left ? index + 1 : node.link;
  }
  return index;
}

inline void add_plain_vote(const Tree& tree, std::span<const double> row, Voting voting,
                           std::span<double> sums) {
  const std::size_t leaf = tree.nodes[plain_leaf(tree, row)].link;
  if (tree.class_count == 0) {
    sums[0] += tree.leaf_summaries[leaf].value;
    return;
  }
  std::size_t first = 0;
  for (std::size_t earlier = 0; earlier < leaf; ++earlier) {
    first += tree.leaves[earlier].share_count;
  }
  const auto shares = std::span(tree.shares).subspan(first, tree.leaves[leaf].share_count);
  if (voting == Voting::hard) {
    sums[std::ranges::max_element(shares, {}, &ClassShare::share)->label] += 1;
    return;
  }
  for (const ClassShare& entry : shares) sums[entry.label] += entry.share;
}

/// The same cells in compressed rows.
template <class Value>
Matrix without_zeros(const std::vector<Value>& cells, std::size_t columns) {
  std::vector<Value> values;
  std::vector<std::int64_t> indices;
  std::vector<std::int64_t> starts = {0};
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    if (cells[cell] != 0) {
      values.push_back(cells[cell]);
      indices.push_back(static_cast<std::int64_t>(cell % columns));
    }
    if ((cell + 1) % columns == 0) starts.push_back(static_cast<std::int64_t>(values.size()));
  }
  return Matrix::sparse(std::move(values), std::move(indices), std::move(starts), columns);
}

}  // namespace hingewood
