#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/function_ref.hpp"
#include "hingewood/context.hpp"
#include "hingewood/tree.hpp"
#include "tree/tree_data.hpp"

namespace hingewood::tree {

/// The whole course of cost-complexity pruning.
struct WeakestLinks {
  /// For each node, the least alpha at which it has no children: zero for a leaf, and never above
  /// its parent's.
  std::vector<double> cut_alphas;
  PruningPath path;
};

/// Takes O(n log n) time for n nodes.
WeakestLinks weakest_links(const Tree& tree);

/// The smallest subtree with the least impurity plus `alpha` for each leaf, as in scikit-learn.
/// A split with one branch for each category is kept or cut whole. An `alpha` of zero cuts nothing.
Tree prune(Tree tree, double alpha);

/// Grows an unpruned tree on the data with other weights. It is thread-safe.
using GrowWithWeights = FunctionRef<Tree(std::span<const double> weights)>;

/// The largest alpha on the path of `tree`, which grew with `weights`, whose cross-validated loss
/// is within one standard error of the least. It uses the caller's threads.
double cross_validated_alpha(const Tree& tree, const TreeData& data,
                             std::span<const double> weights, std::uint64_t seed,
                             GrowWithWeights grow, const Context& context);

}  // namespace hingewood::tree
