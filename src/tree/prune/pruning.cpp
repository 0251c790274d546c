#include "tree/prune/pruning.hpp"

#include <algorithm>
#include <vector>

#include "tree/node_sums.hpp"

namespace hingewood::tree {
namespace {

/// For each node, how many of the nodes that stay come before it; and last, how many stay.
std::vector<std::uint32_t> new_places(const Tree& tree, std::span<const double> cut_alphas,
                                      double alpha) {
  std::vector<bool> stays(tree.nodes.size());
  std::vector<std::uint32_t> places(tree.nodes.size() + 1);
  stays[0] = true;
  for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
    if (cut_alphas[node] > alpha) stays[node + 1] = stays[tree.nodes[node].link] = true;
    places[node + 1] = places[node] + (stays[node] ? 1 : 0);
  }
  return places;
}

void keep_used_lists(Tree& pruned, const Tree& whole) {
  for (TreeNode& node : pruned.nodes) {
    if (!node.on_categories) continue;
    const auto listed = whole.listed_categories(node);
    node.threshold = static_cast<double>(pruned.category_lists.size());
    pruned.category_lists.push_back(static_cast<std::uint32_t>(listed.size()));
    pruned.category_lists.insert(pruned.category_lists.end(), listed.begin(), listed.end());
  }
}

/// With the leaves of one of the `targets_of` the tree, and without its lists of categories.
Tree cut(const Tree& tree, const Tree& target, std::span<const double> cut_alphas, double alpha) {
  const std::vector<std::uint32_t> places = new_places(tree, cut_alphas, alpha);
  Tree pruned;
  pruned.criterion = tree.criterion;
  pruned.class_count = target.class_count;
  pruned.ccp_alpha = alpha;
  pruned.nodes.resize(places.back());
  if (!tree.node_summaries.empty()) pruned.node_summaries.resize(places.back());
  std::uint32_t leaf = (places.back() + 1) / 2;
  pruned.leaves.resize(leaf);
  if (tree.class_count == 0) pruned.leaf_summaries.resize(leaf);

  sum_target_upwards(tree, target, [&](std::size_t index, const NodeSums& sums) {
    const std::uint32_t place = places[index];
    if (places[index + 1] == place) return;
    if (!tree.node_summaries.empty()) pruned.node_summaries[place] = sums.summary;
    if (cut_alphas[index] > alpha) {
      pruned.nodes[place] = tree.nodes[index];
      pruned.nodes[place].link = places[tree.nodes[index].link];
      return;
    }
    pruned.nodes[place].link = --leaf;
    pruned.leaves[leaf] = {sums.weight, static_cast<std::uint32_t>(sums.rows),
                           static_cast<std::uint32_t>(sums.shares.size())};
    if (tree.class_count == 0) pruned.leaf_summaries[leaf] = sums.summary;
    pruned.shares.insert(pruned.shares.end(), sums.shares.rbegin(), sums.shares.rend());
  });
  std::ranges::reverse(pruned.shares);
  return pruned;
}

}  // namespace

Tree prune(Tree tree, double alpha) {
  if (alpha == 0) return tree;
  const std::vector<double> cut_alphas = weakest_links(tree).cut_alphas;
  Tree pruned = cut(tree, tree, cut_alphas, alpha);
  keep_used_lists(pruned, tree);
  for (const Tree& target : tree.more_targets)
    pruned.more_targets.emplace_back(cut(tree, target, cut_alphas, alpha)).nodes =
        std::vector<TreeNode>();
  return pruned;
}

}  // namespace hingewood::tree
