#pragma once

#include <cstdint>

#include "simd/node_gini.hpp"
#include "tree/criteria/class_measures.hpp"

namespace hingewood::tree {

/// The search by Gini impurity for the small nodes that make up most of a deep tree.
class SmallGini {
 public:
  /// Follows a change of the node.
  void load(const ClassMembers<std::int32_t>& node) {
    using Small = simd::SmallGiniNode;
    const std::size_t count = node_.count = node.members.size();
    const std::size_t classes = node_.classes = node.totals.size();
    const std::size_t words = classes <= 4 ? 1 : classes <= 8 ? 2 : 4;
    suits_ = count <= Small::most_members && classes <= Small::most_classes &&
             node.total <= Small::most_weight &&
             count * count * (1 + words) <= most_operations * kernel_.lanes;
    if (!suits_) return;
    node_.totals = node.totals.data();
    for (std::size_t member = 0; member < count; ++member) {
      const auto [label, weight] = node.members[member];
      node_.tallies[member] = {};
      node_.tallies[member][label / 4] = static_cast<std::uint32_t>(weight) << (8 * (label % 4));
    }
    std::int32_t squares = 0;
    for (std::size_t label = 0; label < classes; ++label)
      squares += node.totals[label] * node.totals[label];
    unsplit_ = squares / node.total;
  }

  [[nodiscard]] bool suits(const BestSplit& record) const {
    return suits_ && record.is_unconstrained();
  }

  bool try_cuts(const NodeCodes& column, BestSplit& record) const {
    const simd::SmallCut cut = kernel_.best_cut(node_, column.codes.data());
    const double gain = cut.squares - unsplit_;
    if (!(gain > record.to_beat)) return false;
    record.improve(gain);
    record.cut = cut.code;
    return true;
  }

 private:
  /// Beyond about so many on whole vectors, a histogram is faster.
  static constexpr std::size_t most_operations = 500;

  simd::SmallGiniKernel kernel_ = simd::small_gini_kernel();
  simd::SmallGiniNode node_ = {};
  double unsplit_ = 0;
  bool suits_ = false;
};

}  // namespace hingewood::tree
