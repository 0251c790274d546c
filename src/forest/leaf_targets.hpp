#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "forest/packed_forest.hpp"
#include "forest/row_draws.hpp"

namespace hingewood::forest {

/// What a quantile regression forest (Meinshausen, 2006) keeps: the training targets in each leaf.
struct LeafTargets {
  /// A place in `targets`, and its share of the weight that the leaf grew with.
  struct Member {
    std::uint32_t rank;
    float share;
  };

  /// For one tree. The members of a node are those from its start up to the next node's.
  struct Leaves {
    std::vector<std::uint32_t> starts;
    std::vector<Member> members;  ///< Every leaf has some, by rising rank.
  };

  std::vector<double> targets;  ///< Distinct and rising.
  std::vector<Leaves> trees;

  /// Writes, row-major, the least target at which the row's distribution reaches each level.
  void quantiles(const PackedForest& forest, const Matrix& rows, std::span<const double> levels,
                 std::span<double> out, const Context& context) const;
};

/// `data` and `draws` are those that the trees grew from.
LeafTargets leaf_targets(std::span<const Tree> trees, const tree::TreeData& data,
                         const RowDraws& draws, const Context& context);

}  // namespace hingewood::forest
