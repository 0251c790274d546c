#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "forest/packed_forest.hpp"
#include "tree/tree_data.hpp"

namespace hingewood::forest {

/// What a quantile regression forest (Meinshausen, 2006) keeps: the training targets in each leaf.
struct LeafTargets {
  /// For one tree. The rows of a node are those from its start up to the next node's.
  struct Members {
    std::vector<std::uint32_t> starts;
    std::vector<std::uint32_t> ranks;  ///< Places in `targets`, rising within a leaf.
  };

  std::vector<double> targets;  ///< Rising.
  std::vector<double> weights;  ///< One for each target, or none if they are equal.
  std::vector<Members> trees;   ///< No leaf is empty.

  /// Writes, row-major, the least target at which the row's distribution reaches each level.
  void quantiles(const PackedForest& forest, const Matrix& rows, std::span<const double> levels,
                 std::span<double> out, const Context& context) const;
};

/// Sends every row with weight down every tree. Throws if a leaf gets none.
LeafTargets leaf_targets(std::span<const Tree> trees, const tree::TreeData& data,
                         const Context& context);

}  // namespace hingewood::forest
