#pragma once

#include <algorithm>
#include <vector>

#include "tree/optimal/loss.hpp"

namespace hingewood::tree {

/// What is proven of the two children of a node, along one order. More rows never cost less, so the
/// left child's optimum only rises with the cut and the right child's only falls. The steps hold
/// for every node that has all of this one's rows.
class Staircases {
 public:
  [[nodiscard]] Cost left_at(Code rank) const;
  [[nodiscard]] Cost right_at(Code rank) const;

  /// The left child costs at least so much from `rank` on, and the right child up to it.
  void raise_left(Code rank, Cost cost);
  void raise_right(Code rank, Cost cost);

  /// Calls `visit(cuts, bound)` for the parts of the range, rising, in which the sum is level.
  void for_each_level(CutRange range, const auto& visit) const {
    auto left = std::ranges::upper_bound(left_, range.first, {}, &Step::rank);
    auto right = std::ranges::lower_bound(right_, range.first, {}, &Step::rank);
    for (Code first = range.first; first <= range.last;) {
      Code last = range.last;
      if (left != left_.end()) last = std::min(last, left->rank - 1);
      if (right != right_.end()) last = std::min(last, right->rank);
      visit(CutRange{first, last}, (left == left_.begin() ? 0 : left[-1].cost) +
                                       (right == right_.end() ? 0 : right->cost));
      first = last + 1;
      if (left != left_.end() && left->rank == first) ++left;
      if (right != right_.end() && right->rank == last) ++right;
    }
  }

  [[nodiscard]] std::size_t bytes() const {
    return sizeof(*this) + ((left_.size() + right_.size()) * sizeof(Step));
  }

 private:
  struct Step {
    Code rank;
    Cost cost;
  };

  std::vector<Step> left_;   ///< By rising rank and cost.
  std::vector<Step> right_;  ///< By rising rank and falling cost.
};

}  // namespace hingewood::tree
