#pragma once

#include <vector>

#include "hingewood/tree.hpp"

namespace hingewood {

/// The whole course of cost-complexity pruning.
struct WeakestLinks {
  /// For each node, the least alpha at which it has no children: zero for a leaf, and never above
  /// its parent's.
  std::vector<double> cut_alphas;
  PruningPath path;
};

/// Takes O(n log n) time for n nodes.
WeakestLinks weakest_links(const Tree& tree);

}  // namespace hingewood
