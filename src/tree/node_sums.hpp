#pragma once

#include <cstddef>
#include <span>

#include "core/function_ref.hpp"
#include "hingewood/tree.hpp"

namespace hingewood::tree {

/// What the leaves below a node add up to.
struct NodeSums {
  std::size_t rows = 0;
  double weight = 0;
  NodeSummary summary;  ///< For classes, only its impurity counts.
  /// What a split removes of impurity times weight. Rounding noise counts as none.
  double gain = 0;
  /// Those above zero, by rising label. They last only during the visit.
  std::span<const ClassShare> shares = {};
};

using SumsVisitor = FunctionRef<void(std::size_t node, const NodeSums&)>;

/// Visits the nodes from the last to the root, so children come before their parent. It holds only
/// the classes that are present, and only along one path. With several targets, impurities and
/// gains are their means, and the rest is the first's.
void sum_upwards(const Tree& tree, SumsVisitor visit);

/// The same for one of the `targets_of` the tree.
void sum_target_upwards(const Tree& tree, const Tree& target, SumsVisitor visit);

}  // namespace hingewood::tree
