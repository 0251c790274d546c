#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tree/leaf_shares.hpp"

namespace hingewood::explaining {

/// What each leaf of a tree adds to a model's outputs, times `scale`.
class LeafOutputs {
 public:
  LeafOutputs(const Tree& tree, bool votes, double scale) {
    const auto shares = tree::leaf_shares(tree);
    for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf) {
      if (tree.class_count == 0) {
        outputs_.push_back({0, scale * tree.leaf_summaries[leaf].value});
      } else if (votes) {
        outputs_.push_back({tree::leading_label(shares[leaf]), scale});
      } else {
        for (const auto& [label, share] : shares[leaf]) outputs_.push_back({label, scale * share});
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

}  // namespace hingewood::explaining
