#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "hingewood/tree.hpp"

namespace hingewood::tree {

/// What holds the leaves of each target: the tree itself, and then its `more_targets`.
inline std::vector<const Tree*> targets_of(const Tree& tree) {
  std::vector<const Tree*> targets = {&tree};
  for (const Tree& other : tree.more_targets) targets.push_back(&other);
  return targets;
}

/// The class shares of each of a classifier's leaves. The tree must outlive them.
inline std::vector<std::span<const ClassShare>> leaf_shares(const Tree& tree) {
  std::vector<std::span<const ClassShare>> all;
  std::span<const ClassShare> later = tree.shares;
  for (const TreeLeaf& leaf : tree.leaves) {
    all.push_back(later.first(leaf.share_count));
    later = later.subspan(leaf.share_count);
  }
  return all;
}

/// The label with the greatest share, and the lowest of several.
inline std::uint32_t leading_label(std::span<const ClassShare> shares) {
  return shares.empty() ? 0 : std::ranges::max_element(shares, {}, &ClassShare::share)->label;
}

}  // namespace hingewood::tree
