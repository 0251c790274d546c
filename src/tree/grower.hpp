#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "hingewood/context.hpp"
#include "hingewood/tree.hpp"
#include "tree/growth_rules.hpp"
#include "tree/split/coded_columns.hpp"

namespace hingewood::tree {

/// What sets one tree apart from others on the same data.
struct TreeSample {
  std::span<const double> weights;   ///< For each row; some are above zero.
  std::vector<std::size_t> columns;  ///< Those that it may use.
  Random random;
};

/// Grows one unpruned tree, depth first, or best first if its leaves are limited.
Tree grow_tree(const TreeData& data, const CodedColumns& columns, const GrowthRules& rules,
               const TreeSample& sample, const Context& context);

/// The same, pruned with `alpha`, or without one as cross-validation suggests.
Tree grow_pruned_tree(const TreeData& data, const CodedColumns& columns, const GrowthRules& rules,
                      std::optional<double> alpha, const TreeSample& sample,
                      const Context& context);

}  // namespace hingewood::tree
