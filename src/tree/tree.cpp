#include "hingewood/tree.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "tree/cell_at.hpp"
#include "tree/leaf_shares.hpp"
#include "tree/node_sums.hpp"
#include "tree/prune/pruning.hpp"

namespace hingewood {
namespace {

using namespace tree;

std::size_t depth_of(const Tree& tree) {
  std::vector<std::size_t> depths(tree.nodes.size());
  for (std::size_t index = 0; index < depths.size(); ++index) {
    const TreeNode& node = tree.nodes[index];
    if (node.is_leaf) continue;
    depths[index + 1] = depths[node.link] = depths[index] + (node.continues ? 0 : 1);
  }
  return std::ranges::max(depths);
}

}  // namespace

bool Tree::goes_left(const TreeNode& node, double cell) const {
  if (std::isnan(cell)) return node.missing_left;
  if (!node.on_categories) return cell <= node.threshold;
  const auto listed = listed_categories(node);
  return std::binary_search(listed.begin(), listed.end(), cell) != node.missing_left;
}

std::size_t Tree::leaf_of(std::span<const double> row) const {
  return leaf_of_row(*this, DenseView<double>{row.data(), 1, row.size()}, 0);
}

Tree Tree::for_target(std::size_t target) const {
  const Tree& own = target == 0 ? *this : more_targets.at(target - 1);
  return {criterion,      own.class_count, ccp_alpha,          nodes,
          own.leaves,     own.shares,      own.leaf_summaries, own.node_summaries,
          category_lists, rates_digest,    drew_counts,        {}};
}

std::size_t Tree::outputs() const {
  std::size_t count = std::max<std::size_t>(class_count, 1);
  for (const Tree& other : more_targets) count += other.outputs();
  return count;
}

NodeStatistics node_statistics(const Tree& tree) {
  const std::size_t count = tree.nodes.size();
  const std::size_t width = tree.outputs();
  NodeStatistics statistics = {.rows = std::vector<std::size_t>(count),
                               .weights = std::vector<double>(count),
                               .impurities = std::vector<double>(count),
                               .values = std::vector<double>(count * width),
                               .depth = depth_of(tree)};
  sum_upwards(tree, [&](std::size_t node, const NodeSums& sums) {
    statistics.rows[node] = sums.rows;
    statistics.weights[node] = sums.weight;
    statistics.impurities[node] = sums.summary.impurity;
  });
  std::size_t first = 0;
  for (const Tree* target : targets_of(tree)) {
    sum_target_upwards(tree, *target, [&](std::size_t node, const NodeSums& sums) {
      double* values = &statistics.values[(node * width) + first];
      if (target->class_count == 0) *values = sums.summary.value;
      for (const auto& [label, share] : sums.shares) values[label] = share;
    });
    first += std::max<std::size_t>(target->class_count, 1);
  }
  return statistics;
}

std::vector<double> impurity_importances(std::span<const Tree> trees, std::size_t columns) {
  std::vector<double> importances(columns);
  std::vector<std::pair<std::size_t, double>> gains;
  for (const Tree& tree : trees) {
    gains.clear();
    double total = 0;
    sum_upwards(tree, [&](std::size_t node, const NodeSums& sums) {
      if (sums.gain > 0) gains.emplace_back(std::size_t{tree.nodes[node].column}, sums.gain);
      total += sums.gain;
    });
    for (const auto& [column, gain] : gains) importances[column] += gain / total;
  }
  const double total = std::accumulate(importances.begin(), importances.end(), 0.0);
  if (total > 0) {
    for (double& importance : importances) importance /= total;
  }
  return importances;
}

PruningPath pruning_path(const Tree& tree) { return weakest_links(tree).path; }

}  // namespace hingewood
