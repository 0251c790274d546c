#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "hingewood/tree_params.hpp"

namespace hingewood {

/// A node of a binary tree. Nodes are in depth-first order, so a left child follows its parent.
struct TreeNode {
  static constexpr std::size_t most_columns = std::size_t{1} << 27;

  /// A number goes left if it is at most this. Infinity sends only missing values right.
  /// For a split on categories it is where their list starts in `Tree::category_lists`.
  double threshold = 0;
  /// A split's right child, or a leaf's index in `Tree::leaves`.
  std::uint32_t link = 0;
  std::uint32_t column : 27 = 0;
  bool is_leaf : 1 = true;
  /// The side of missing values, and of every category that the split does not list. If training
  /// had no missing value here, it is the heavier side.
  bool missing_left : 1 = false;
  bool saw_missing : 1 = false;
  bool on_categories : 1 = false;
  /// A split with one branch for each category is a chain of right children that each send one
  /// category left. This marks all of them but the first; they add nothing to the depth.
  bool continues : 1 = false;
};

struct TreeLeaf {
  double weight = 0;
  std::uint32_t rows = 0;         ///< Distinct training rows.
  std::uint32_t share_count = 0;  ///< Its entries in `Tree::shares`.
};

/// A class's share of the weight of a leaf.
struct ClassShare {
  std::uint32_t label = 0;
  double share = 0;
};

struct NodeSummary {
  double value = 0;  ///< A regressor's prediction, or the share of the second of two classes.
  double impurity = 0;
};

/// What an optimal search proved. Both figures are shares of the total weight.
struct TreeProof {
  /// The weighted training error, misclassified or squared, plus `ccp_alpha` for each leaf.
  double objective = 0;
  double lower_bound = 0;  ///< No tree of that `max_depth` has a lower objective.
  /// The columns with too many categories to try every subset. The bound covers those it tried.
  std::vector<std::size_t> restricted_columns = {};

  [[nodiscard]] bool is_optimal() const { return lower_bound >= objective; }
};

/// A fitted tree. It keeps what the leaves know; `node_statistics` derives the rest.
///
/// It reads rows in which a category is its code, 0, 1, 2, ..., and a missing value is NaN.
struct Tree {
  Criterion criterion = Criterion::gini;  ///< Never `automatic`.
  std::size_t class_count = 0;            ///< Zero for regression.
  double ccp_alpha = 0;                   ///< What it was pruned or searched with.
  std::vector<TreeNode> nodes;
  std::vector<TreeLeaf> leaves;  ///< In the order of their nodes.
  /// For classes: leaf after leaf, those above zero, by rising label.
  std::vector<ClassShare> shares;
  /// For regression: one for each leaf.
  std::vector<NodeSummary> leaf_summaries;
  /// One for each node where the leaves do not determine them (absolute error, Poisson and
  /// monotonic constraints), and else empty.
  std::vector<NodeSummary> node_summaries;
  /// Each list is its length and then the rising codes that go opposite to missing values.
  std::vector<std::uint32_t> category_lists;
  /// Zero unless a forest drew its rows by weight, and then a digest of the rates of all rows.
  std::uint32_t rates_digest = 0;
  bool drew_counts = false;  ///< Whether those rows were a table of counts.
  /// With several targets, the above speaks of the first, and these of the others. They share its
  /// splits, so their `nodes` and `category_lists` are empty.
  std::vector<Tree> more_targets;
  std::optional<TreeProof> proof = std::nullopt;  ///< Only from the optimal search.

  /// A copy that has only the target with this number.
  [[nodiscard]] Tree for_target(std::size_t target) const;

  /// The count of values in a prediction: one for each class or value of each target.
  [[nodiscard]] std::size_t outputs() const;

  [[nodiscard]] std::span<const std::uint32_t> listed_categories(const TreeNode& node) const {
    const auto start = static_cast<std::size_t>(node.threshold);
    return std::span(category_lists).subspan(start + 1, category_lists[start]);
  }

  [[nodiscard]] bool goes_left(const TreeNode& node, double cell) const;

  /// The node of the leaf that a whole row reaches.
  [[nodiscard]] std::size_t leaf_of(std::span<const double> row) const;
};

/// Every node's statistics, as in scikit-learn's `tree_`.
struct NodeStatistics {
  std::vector<std::size_t> rows;
  std::vector<double> weights;
  std::vector<double> impurities;  ///< Entropy is in bits. It is the mean over several targets.
  std::vector<double> values;      ///< Row-major: `Tree::outputs` shares or predictions.
  std::size_t depth = 0;
};

NodeStatistics node_statistics(const Tree& tree);

/// Each column's share of the impurity that the splits remove; zeros if they remove none.
/// For several trees it is the mean over those that remove any.
std::vector<double> impurity_importances(std::span<const Tree> trees, std::size_t columns);

/// The alphas at which cost-complexity pruning cuts, from zero up, and the leaves' total impurity.
struct PruningPath {
  std::vector<double> alphas;
  std::vector<double> impurities;
};

PruningPath pruning_path(const Tree& tree);

}  // namespace hingewood
