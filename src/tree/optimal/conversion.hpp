#pragma once

#include <span>

#include "tree/growth_rules.hpp"
#include "tree/optimal/search.hpp"

/// Between fitted trees and the cuts of a search.
namespace hingewood::tree {

/// The tree, pruned as best it can be at the problem's price. The orders hold all its splits.
Subtree to_cuts(const Tree& tree, const TreeData& data, std::span<const Order> orders,
                const SearchProblem& problem);

/// The fitted tree. `rows` are those with weight.
Tree to_tree(const Subtree& subtree, const TreeData& data, const CodedColumns& columns,
             const GrowthRules& rules, std::span<const Order> orders, const SortedRows& sorted,
             std::span<const Row> rows);

}  // namespace hingewood::tree
