#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "tree/node_sums.hpp"
#include "tree/prune/pruning.hpp"

// A split goes when alpha reaches its gain per added leaf, where the splits below that would
// outlast it count as its own. So from the leaves up, each split absorbs the strongest groups
// below it until the rest are weaker than it has become. The groups left are the pruning's steps.
namespace hingewood::tree {
namespace {

using Index = std::uint32_t;
constexpr Index none = std::numeric_limits<Index>::max();

/// Splits that are cut together. It is also a node of a skew heap with the strongest on top.
struct Group {
  double gain = 0;
  double splits = 0;
  Index first = none;
  Index second = none;

  [[nodiscard]] double strength() const { return gain / splits; }

  void absorb(Group& other) {
    gain += other.gain;
    splits += std::exchange(other.splits, 0);
  }
};

Index merge(std::vector<Group>& groups, Index one, Index other) {
  Index top = none;
  Index* place = &top;
  while (one != none && other != none) {
    if (groups[one].strength() < groups[other].strength()) std::swap(one, other);
    *place = one;
    Group& stronger = groups[one];
    one = std::exchange(stronger.second, stronger.first);
    place = &stronger.first;
  }
  *place = one != none ? one : other;
  return top;
}

}  // namespace

WeakestLinks weakest_links(const Tree& tree) {
  const std::size_t count = tree.nodes.size();
  std::vector<Group> groups(count);
  std::vector<Index> heaps(count, none);
  std::vector<double> alphas(count);
  double leaf_cost = 0;
  double weight = 0;
  sum_upwards(tree, [&](std::size_t index, const NodeSums& sums) {
    const TreeNode& node = tree.nodes[index];
    weight = sums.weight;
    if (node.is_leaf) {
      leaf_cost += sums.weight * sums.summary.impurity;
      return;
    }
    Group& group = groups[index] = {.gain = sums.gain, .splits = 1};
    if (tree.nodes[node.link].continues) group.absorb(groups[node.link]);
    Index below = merge(groups, heaps[index + 1], heaps[node.link]);
    if (node.continues) {  // Only the first link of a chain can be cut.
      heaps[index] = below;
      alphas[index] = std::numeric_limits<double>::infinity();
      return;
    }
    while (below != none && groups[below].strength() >= group.strength()) {
      group.absorb(groups[below]);
      below = merge(groups, groups[below].first, groups[below].second);
    }
    heaps[index] = merge(groups, static_cast<Index>(index), below);
    alphas[index] = group.strength();
  });

  for (double& alpha : alphas) alpha /= weight;
  for (std::size_t index = 0; index < count; ++index) {
    if (tree.nodes[index].is_leaf) continue;
    for (const std::size_t child : {index + 1, std::size_t{tree.nodes[index].link}}) {
      alphas[child] = std::min(alphas[child], alphas[index]);
    }
  }

  std::erase_if(groups, [](const Group& group) { return group.splits == 0; });
  std::ranges::stable_sort(groups, {}, &Group::strength);
  PruningPath path = {.alphas = {0}, .impurities = {leaf_cost / weight}};
  for (const Group& group : groups) {
    leaf_cost += group.gain;
    path.alphas.push_back(group.strength() / weight);
    path.impurities.push_back(leaf_cost / weight);
  }
  return {std::move(alphas), std::move(path)};
}

}  // namespace hingewood::tree
