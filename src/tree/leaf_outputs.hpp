#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tree/leaf_shares.hpp"

namespace hingewood::tree {

/// What each leaf of a tree adds to a model's outputs, times `scale`.
class LeafOutputs {
 public:
  LeafOutputs(const Tree& tree, bool votes, double scale) {
    const auto targets = targets_of(tree);
    std::vector<std::vector<std::span<const ClassShare>>> shares(targets.size());
    std::ranges::transform(targets, shares.begin(), [](auto* own) { return leaf_shares(*own); });
    for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf) {
      std::uint32_t first = 0;
      for (std::size_t target = 0; target < targets.size(); ++target) {
        const auto own = shares[target][leaf];
        if (tree.class_count == 0) {
          outputs_.push_back({first, scale * targets[target]->leaf_summaries[leaf].value});
        } else if (votes) {
          outputs_.push_back({first + leading_label(own), scale});
        } else {
          for (const auto& [label, share] : own) outputs_.push_back({first + label, scale * share});
        }
        first += std::max<std::uint32_t>(targets[target]->class_count, 1);
      }
      starts_.push_back(outputs_.size());
    }
  }

  /// Each output's number, and the amount.
  [[nodiscard]] std::span<const ClassShare> of(const TreeNode& leaf) const {
    return {outputs_.data() + starts_[leaf.link], outputs_.data() + starts_[leaf.link + 1]};
  }

 private:
  std::vector<ClassShare> outputs_;
  std::vector<std::size_t> starts_ = {0};
};

}  // namespace hingewood::tree
