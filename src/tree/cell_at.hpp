#pragma once

#include <algorithm>
#include <cstddef>

#include "hingewood/matrix.hpp"
#include "hingewood/tree.hpp"

namespace hingewood::tree {

template <class Value>
double cell_at(const DenseView<Value>& view, std::size_t row, std::size_t column) {
  return view.row(row)[static_cast<std::ptrdiff_t>(column) * view.column_stride];
}

template <class Value, class Index>
double cell_at(const SparseView<Value, Index>& view, std::size_t row, std::size_t column) {
  const Index* end = view.indices + view.row_starts[row + 1];
  const auto wanted = static_cast<Index>(column);
  const Index* found = std::lower_bound(view.indices + view.row_starts[row], end, wanted);
  return found != end && *found == wanted ? view.values[found - view.indices] : 0;
}

/// It reads single cells, since a whole row of wide, sparse data would cost more than the walk.
template <class View>
std::size_t leaf_of_row(const Tree& tree, const View& view, std::size_t row) {
  std::size_t index = 0;
  while (!tree.nodes[index].is_leaf) {
    const TreeNode& node = tree.nodes[index];
    index = tree.goes_left(node, cell_at(view, row, node.column)) ? index + 1 : node.link;
  }
  return index;
}

}  // namespace hingewood::tree
