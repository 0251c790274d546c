#include "tree/grown_tree.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

namespace hingewood::tree {
namespace {

/// Asks for the pages in one call, which costs less than a fault for each. It is only a hint.
template <class Value>
void reserve_pages(std::vector<Value>& values, std::size_t count) {
  values.reserve(count);
#ifdef MADV_POPULATE_WRITE
  constexpr std::size_t page = 4096;
  void* start = values.data();
  std::size_t bytes = count * sizeof(Value);
  if (std::align(page, 4 * page, start, bytes) != nullptr)
    madvise(start, bytes, MADV_POPULATE_WRITE);
#endif
}

/// Whether the leaves do not determine the other nodes' values and impurities.
bool keeps_summaries(const GrowthRules& rules) {
  return !rules.directions.empty() || rules.criterion == Criterion::absolute_error ||
         rules.criterion == Criterion::poisson;
}

class TreeWriter {
 public:
  TreeWriter(const GrownTree& grown, const TreeData& data, std::span<const double> weights,
             const GrowthRules& rules)
      : grown_(&grown),
        data_(&data),
        weights_(weights),
        is_clipped_(!rules.directions.empty()),
        keeps_summaries_(keeps_summaries(rules)),
        by_class_(data.class_count) {
    tree_.criterion = rules.criterion;
    tree_.class_count = data.class_count;
    const std::size_t leaves = (grown.nodes.size() + 1) / 2;
    reserve_pages(tree_.nodes, grown.nodes.size());
    reserve_pages(tree_.leaves, leaves);
    if (data.class_count > 0) {
      reserve_pages(tree_.shares, leaves);
    } else {
      reserve_pages(tree_.leaf_summaries, leaves);
    }
  }

  Tree write() && {
    // Each is a right child, and its parent's place in the tree.
    std::vector<std::pair<std::size_t, std::size_t>> waiting;
    for (std::size_t next = 0;;) {
      const GrownTree::Node& node = grown_->nodes[next];
      if (keeps_summaries_) tree_.node_summaries.push_back(node.totals.summary);
      if (node.left != 0) {
        waiting.emplace_back(node.left + 1, tree_.nodes.size());
        add_split(node);
        next = node.left;
        continue;
      }
      add_leaf(node);
      if (waiting.empty()) break;
      next = waiting.back().first;
      tree_.nodes[waiting.back().second].link = static_cast<std::uint32_t>(tree_.nodes.size());
      waiting.pop_back();
    }
    tree_.shares.shrink_to_fit();
    return std::move(tree_);
  }

 private:
  void add_split(const GrownTree::Node& node) {
    TreeNode& split = tree_.nodes.emplace_back(node.split);
    const GrownTree::Node& right = grown_->nodes[node.left + 1];
    if (!split.saw_missing)
      split.missing_left =
          !node.has_branches && grown_->nodes[node.left].totals.weight > right.totals.weight;
    if (!split.on_categories) return;
    const auto& listed = grown_->category_sides[static_cast<std::size_t>(split.threshold) +
                                                (split.missing_left ? 1 : 0)];
    split.threshold = static_cast<double>(tree_.category_lists.size());
    tree_.category_lists.push_back(static_cast<std::uint32_t>(listed.size()));
    tree_.category_lists.insert(tree_.category_lists.end(), listed.begin(), listed.end());
  }

  void add_leaf(const GrownTree::Node& node) {
    tree_.nodes.push_back({.link = static_cast<std::uint32_t>(tree_.leaves.size())});
    const std::size_t earlier_shares = tree_.shares.size();
    const auto rows = std::span(grown_->rows).subspan(node.begin, node.end - node.begin);
    if (tree_.class_count == 0) {
      tree_.leaf_summaries.push_back(node.totals.summary);
    } else if (is_clipped_) {
      add_share(0, 1 - node.totals.summary.value);
      add_share(1, node.totals.summary.value);
    } else if (node.totals.is_pure) {
      add_share(data_->classes[rows.front()], 1);
    } else {
      for (const Row row : rows) by_class_[data_->classes[row]] += weights_[row];
      for (std::uint32_t label = 0; label < by_class_.size(); ++label) {
        add_share(label, std::exchange(by_class_[label], 0) / node.totals.weight);
      }
    }
    tree_.leaves.push_back({node.totals.weight, node.end - node.begin,
                            static_cast<std::uint32_t>(tree_.shares.size() - earlier_shares)});
  }

  void add_share(std::uint32_t label, double share) {
    if (share > 0) tree_.shares.push_back({label, share});
  }

  const GrownTree* grown_;
  const TreeData* data_;
  std::span<const double> weights_;
  bool is_clipped_;
  bool keeps_summaries_;
  std::vector<double> by_class_;
  Tree tree_;
};

}  // namespace

std::vector<Row> rows_with_weight(std::span<const double> weights) {
  std::vector<Row> rows(weights.size() + simd::node_padding);
  std::size_t count = 0;
  for (Row row = 0; row < weights.size(); ++row) {
    rows[count] = row;
    count += weights[row] > 0 ? 1 : 0;
  }
  rows.resize(count);
  return rows;
}

GrownTree::GrownTree(std::vector<Row> root_rows) : rows(std::move(root_rows)) {
  nodes.reserve(std::min<std::size_t>(2 * rows.size(), 1U << 16U));
  nodes.emplace_back(0, static_cast<std::uint32_t>(rows.size()));
  rows.resize(rows.size() + simd::node_padding);
}

std::size_t GrownTree::add_children(std::size_t node, std::uint32_t middle) {
  const std::size_t left = nodes[node].left = static_cast<std::uint32_t>(nodes.size());
  const std::uint32_t begin = nodes[node].begin;
  const std::uint32_t end = nodes[node].end;
  nodes.emplace_back(begin, middle);
  nodes.emplace_back(middle, end);
  return left;
}

void GrownTree::join_subtrees() {
  for (; !subtrees.empty(); subtrees.pop_front()) {
    auto& [root, part] = subtrees.front();
    const std::uint32_t first_row = nodes[root].begin;
    // The part's node 0 replaces the root, so its node 1 is the first to be appended.
    const auto shift = static_cast<std::uint32_t>(nodes.size() - 1);
    std::copy_n(part.rows.begin(), part.nodes.front().end, rows.begin() + first_row);
    for (Node& node : part.nodes) {
      node.begin += first_row;
      node.end += first_row;
      if (node.left != 0) node.left += shift;
      if (node.split.on_categories)
        node.split.threshold += static_cast<double>(category_sides.size());
    }
    nodes[root] = part.nodes.front();
    nodes.insert(nodes.end(), part.nodes.begin() + 1, part.nodes.end());
    std::ranges::move(part.category_sides, std::back_inserter(category_sides));
    for (auto& subtree : part.subtrees) subtree.first += shift;
    subtrees.splice(subtrees.end(), part.subtrees);
  }
}

Tree GrownTree::finish(const TreeData& data, std::span<const double> weights,
                       const GrowthRules& rules) && {
  if (data.target_count() == 1) return TreeWriter(*this, data, weights, rules).write();
  // The nodes hold means over the targets, so each target's own totals are taken now.
  const auto write_target = [&](std::size_t target) {
    const TreeData own = data.for_target(target);
    const auto scorer = make_scorer(rules.criterion, own, weights);
    for (std::size_t node = 0; node < nodes.size(); ++node) {
      if (nodes[node].left != 0 && !keeps_summaries(rules)) continue;
      const double weight = nodes[node].totals.weight;
      scorer->load(rows_of(node), nodes[node].totals);
      nodes[node].totals.weight = weight;
    }
    return TreeWriter(*this, own, weights, rules).write();
  };
  Tree tree = write_target(0);
  for (std::size_t target = 1; target < data.target_count(); ++target) {
    Tree& other = tree.more_targets.emplace_back(write_target(target));
    other.nodes = std::vector<TreeNode>();
    other.category_lists = std::vector<std::uint32_t>();
  }
  return tree;
}

}  // namespace hingewood::tree
