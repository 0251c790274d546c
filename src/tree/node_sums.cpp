#include "tree/node_sums.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace hingewood::tree {
namespace {

/// Whole weights come back exactly, so that classes that tie still do after leaves are joined.
double class_weight(double share, double leaf_weight) {
  const double weight = share * leaf_weight;
  const double whole = std::rint(weight);
  return whole / leaf_weight == share ? whole : weight;
}

double class_impurity(Criterion criterion, std::span<const ClassShare> shares) {
  if (shares.size() == 1) return 0;
  double impurity = 0;
  for (const auto& [label, share] : shares) {
    if (share > 0)
      impurity += share * (criterion == Criterion::gini ? 1 - share : -std::log2(share));
  }
  return std::max(impurity, 0.0);
}

/// The mean and variance of two groups together, without subtracting squares.
NodeSummary pooled(const NodeSums& left, const NodeSums& right) {
  const double left_share = left.weight / (left.weight + right.weight);
  const double right_share = right.weight / (left.weight + right.weight);
  const double step = right.summary.value - left.summary.value;
  return {left_share >= right_share ? left.summary.value + (right_share * step)
                                    : right.summary.value - (left_share * step),
          (left_share * left.summary.impurity) + (right_share * right.summary.impurity) +
              (left_share * step * right_share * step)};
}

class SubtreeSummer {
 public:
  SubtreeSummer(const Tree& tree, const Tree& target)
      : nodes_(tree.nodes), tree_(&target), unread_shares_(target.shares) {}

  /// The nodes come in falling order.
  const NodeSums& add(std::size_t node) {
    if (nodes_[node].is_leaf) {
      Subtree leaf = read_leaf(nodes_[node].link);
      set_summary(node, leaf.sums);
      return subtrees_.emplace_back(leaf).sums;
    }
    const Subtree left = subtrees_.back();
    subtrees_.pop_back();
    const Subtree right = subtrees_.back();
    NodeSums& sums = subtrees_.back().sums;
    sums.rows += left.sums.rows;
    sums.weight += left.sums.weight;
    if (tree_->class_count == 0) {
      sums.summary = pooled(left.sums, right.sums);
    } else {
      join_classes(right.first_class, left.first_class, sums.weight);
      sums.shares = shares_;
    }
    set_summary(node, sums);
    const auto cost = [](const NodeSums& part) { return part.weight * part.summary.impurity; };
    const double gain = cost(sums) - cost(left.sums) - cost(right.sums);
    sums.gain = gain > 1e-14 * cost(sums) ? gain : 0;
    return sums;
  }

 private:
  struct Subtree {
    NodeSums sums;
    std::size_t first_class = 0;  ///< In `classes_`.
  };

  struct ClassWeightSum {
    std::uint32_t label;
    double weight;
  };

  Subtree read_leaf(std::size_t index) {
    const TreeLeaf& leaf = tree_->leaves[index];
    Subtree subtree = {{.rows = leaf.rows, .weight = leaf.weight, .summary = {}}, classes_.size()};
    if (tree_->class_count == 0) subtree.sums.summary = tree_->leaf_summaries[index];
    subtree.sums.shares = unread_shares_.last(leaf.share_count);
    unread_shares_ = unread_shares_.first(unread_shares_.size() - leaf.share_count);
    for (const auto& [label, share] : subtree.sums.shares) {
      classes_.push_back({label, class_weight(share, leaf.weight)});
    }
    return subtree;
  }

  /// Merges the two lists that end `classes_`, and makes `shares_` of the result.
  void join_classes(std::size_t first, std::size_t middle, double weight) {
    const auto both = std::span(classes_).subspan(first);
    merged_.resize(both.size());
    std::ranges::merge(both.first(middle - first), both.subspan(middle - first), merged_.begin(),
                       {}, &ClassWeightSum::label, &ClassWeightSum::label);
    classes_.resize(first);
    for (const ClassWeightSum& entry : merged_) {
      if (classes_.size() > first && classes_.back().label == entry.label) {
        classes_.back().weight += entry.weight;
      } else {
        classes_.push_back(entry);
      }
    }
    shares_.clear();
    for (const ClassWeightSum& entry : std::span(classes_).subspan(first)) {
      const double share = classes_.size() == first + 1 ? 1 : std::min(entry.weight / weight, 1.0);
      if (share > 0) shares_.push_back({entry.label, share});
    }
  }

  /// What the tree recorded for a node overrides what its leaves give.
  void set_summary(std::size_t node, NodeSums& sums) {
    if (tree_->node_summaries.empty()) {
      if (tree_->class_count > 0) {
        sums.summary.impurity = class_impurity(tree_->criterion, sums.shares);
      }
      return;
    }
    sums.summary = tree_->node_summaries[node];
    if (tree_->class_count == 0) return;
    shares_.clear();
    if (sums.summary.value < 1) shares_.push_back({0, 1 - sums.summary.value});
    if (sums.summary.value > 0) shares_.push_back({1, sums.summary.value});
    sums.shares = shares_;
  }

  std::span<const TreeNode> nodes_;
  const Tree* tree_;
  std::span<const ClassShare> unread_shares_;
  std::vector<Subtree> subtrees_;        ///< Those that wait for their parent.
  std::vector<ClassWeightSum> classes_;  ///< Subtree after subtree.
  std::vector<ClassWeightSum> merged_;
  std::vector<ClassShare> shares_;
};

}  // namespace

void sum_target_upwards(const Tree& tree, const Tree& target, SumsVisitor visit) {
  SubtreeSummer summer(tree, target);
  for (std::size_t node = tree.nodes.size(); node-- > 0;) visit(node, summer.add(node));
}

void sum_upwards(const Tree& tree, SumsVisitor visit) {
  if (tree.more_targets.empty()) return sum_target_upwards(tree, tree, visit);
  std::vector<SubtreeSummer> others;
  others.reserve(tree.more_targets.size());
  for (const Tree& target : tree.more_targets) others.emplace_back(tree, target);
  sum_target_upwards(tree, tree, [&](std::size_t node, NodeSums mean) {
    for (SubtreeSummer& other : others) {
      const NodeSums& sums = other.add(node);
      mean.summary.impurity += sums.summary.impurity;
      mean.gain += sums.gain;
    }
    mean.summary.impurity /= static_cast<double>(others.size() + 1);
    mean.gain /= static_cast<double>(others.size() + 1);
    visit(node, mean);
  });
}

}  // namespace hingewood::tree
