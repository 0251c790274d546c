#include "model/trees/tree_bytes.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "model/file/short_numbers.hpp"
#include "tree/leaf_shares.hpp"

namespace hingewood::model {
namespace {

constexpr std::uint64_t most_32 = std::numeric_limits<std::uint32_t>::max();
constexpr std::uint64_t most_whole = std::uint64_t{1} << 53U;

// A tree's heading has these flags. Format 1 has only the first.
constexpr std::uint64_t summaries_flag = 1;
constexpr std::uint64_t rates_flag = 2;
constexpr std::uint64_t counts_flag = 4;

// A node starts with one whole number: these flags, and above them its rows or its column.
constexpr std::uint64_t leaf_flag = 1;
constexpr std::uint64_t pure_flag = 2;
constexpr std::uint64_t whole_weight_flag = 4;
constexpr unsigned leaf_flag_count = 3;
constexpr std::uint64_t missing_left_flag = 2;
constexpr std::uint64_t saw_missing_flag = 4;
constexpr std::uint64_t categories_flag = 8;
constexpr std::uint64_t continues_flag = 16;
constexpr unsigned split_flag_count = 5;

constexpr std::uint64_t flag_if(bool set, std::uint64_t flag) { return set ? flag : 0; }

void write_split(ByteWriter& out, const Tree& tree, const TreeNode& node) {
  write_whole(out, (std::uint64_t{node.column} << split_flag_count) |
                       flag_if(node.missing_left, missing_left_flag) |
                       flag_if(node.saw_missing, saw_missing_flag) |
                       flag_if(node.on_categories, categories_flag) |
                       flag_if(node.continues, continues_flag));
  if (!node.on_categories) {
    write_real(out, node.threshold);
    return;
  }
  write_whole(out, tree.listed_categories(node).size());
  std::uint32_t least = 0;
  for (const std::uint32_t code : tree.listed_categories(node)) {
    write_whole(out, code - std::exchange(least, code + 1));
  }
}

void write_shares(ByteWriter& out, std::span<const ClassShare> shares, double weight) {
  const bool counted = weight <= most_whole && std::ranges::all_of(shares, [&](const auto& entry) {
                         return std::rint(entry.share * weight) / weight == entry.share;
                       });
  write_whole(out, (2 * shares.size()) + (counted ? 1 : 0));
  std::uint32_t least = 0;
  double rest = 1;
  for (const ClassShare& entry : shares) {
    write_whole(out, entry.label - std::exchange(least, entry.label + 1));
    if (counted) {
      write_whole(out, static_cast<std::uint64_t>(std::rint(entry.share * weight)));
    } else if (&entry == &shares.back()) {
      write_near(out, entry.share, rest);
    } else {
      write_real(out, entry.share);
    }
    rest -= entry.share;
  }
}

void write_leaf(ByteWriter& out, const Tree& tree, std::size_t index,
                std::span<const ClassShare> shares) {
  const TreeLeaf& leaf = tree.leaves[index];
  const bool pure = tree.class_count > 0 ? shares.size() == 1 && shares[0].share == 1
                                         : tree.leaf_summaries[index].impurity == 0;
  const bool whole =
      leaf.weight >= leaf.rows && leaf.weight <= most_32 && std::rint(leaf.weight) == leaf.weight;
  write_whole(out, (std::uint64_t{leaf.rows} << leaf_flag_count) | leaf_flag |
                       flag_if(pure, pure_flag) | flag_if(whole, whole_weight_flag));
  if (whole) {
    write_whole(out, static_cast<std::uint64_t>(leaf.weight) - leaf.rows);
  } else {
    write_real(out, leaf.weight);
  }
  if (tree.class_count == 0) {
    write_real(out, tree.leaf_summaries[index].value);
    if (!pure) write_real(out, tree.leaf_summaries[index].impurity);
  } else if (pure) {
    write_whole(out, shares[0].label);
  } else {
    write_shares(out, shares, leaf.weight);
  }
}

/// A regressor's leaf has written its summary already.
bool summary_follows(const Tree& tree, const TreeNode& node) {
  return !node.is_leaf || tree.class_count > 0;
}

class TreeReader {
 public:
  TreeReader(ByteReader& in, std::size_t columns, std::size_t classes)
      : in_(&in), columns_(columns) {
    tree_.class_count = classes;
  }

  Tree read() && {
    const bool has_summaries = read_heading();
    const std::size_t count = in_->count(2);
    in_->require(count % 2 == 1 && count <= most_32, "a tree has an impossible number of nodes");
    tree_.nodes.reserve(count);
    tree_.leaves.reserve((count + 1) / 2);
    while (tree_.nodes.size() < count) {
      read_node();
      if (!has_summaries) continue;
      tree_.node_summaries.push_back(summary_follows(tree_, tree_.nodes.back())
                                         ? read_summary(false)
                                         : tree_.leaf_summaries.back());
    }
    in_->require(waiting_.empty(), "a split lacks a child");
    in_->require(rows_ <= most_32 && std::isfinite(weight_), "a tree has too many rows");
    tree_.shares.shrink_to_fit();
    tree_.leaf_summaries.shrink_to_fit();
    return std::move(tree_);
  }

  /// The leaves and summaries of a further target of `first`.
  Tree read_target(const Tree& first) && {
    tree_.criterion = first.criterion;
    for (const TreeNode& node : first.nodes) {
      if (node.is_leaf) {
        const std::uint64_t head = read_whole(*in_, (most_32 << leaf_flag_count) + 7);
        read_leaf(head);
        const TreeLeaf& same = first.leaves[node.link];
        in_->require((head & leaf_flag) != 0 && tree_.leaves.back().rows == same.rows &&
                         tree_.leaves.back().weight == same.weight,
                     "the targets have different leaves");
      }
      if (first.node_summaries.empty()) continue;
      tree_.node_summaries.push_back(node.is_leaf ? tree_.leaf_summaries.back()
                                                  : read_summary(false));
    }
    return std::move(tree_);
  }

 private:
  /// True if the nodes have summaries.
  bool read_heading() {
    tree_.criterion = in_->choice(Criterion::poisson);
    const bool classifies =
        tree_.criterion == Criterion::gini || tree_.criterion == Criterion::entropy;
    in_->require(tree_.criterion != Criterion::automatic && classifies == (tree_.class_count > 0),
                 "a tree's criterion does not suit the task");
    tree_.ccp_alpha = read_real(*in_);
    in_->require(tree_.ccp_alpha >= 0, "a tree's ccp_alpha is wrong");
    const auto flags = in_->choice<std::uint8_t>(in_->version() < 2 ? 1 : 7);
    const bool has_summaries = (flags & summaries_flag) != 0;
    if ((flags & rates_flag) != 0) tree_.rates_digest = in_->number<std::uint32_t>();
    tree_.drew_counts = (flags & counts_flag) != 0;
    in_->require(tree_.rates_digest != 0 || flags <= summaries_flag, "a tree's sampling is wrong");
    in_->require(!has_summaries || tree_.class_count <= 2,
                 "a monotonic tree has more than two classes");
    return has_summaries;
  }

  void read_node() {
    const std::size_t index = tree_.nodes.size();
    const TreeNode* parent = nullptr;  // Of a right child.
    if (index > 0 && tree_.nodes.back().is_leaf) {
      in_->require(!waiting_.empty(), "a node has no parent");
      tree_.nodes[waiting_.back()].link = static_cast<std::uint32_t>(index);
      parent = &tree_.nodes[waiting_.back()];
      waiting_.pop_back();
    }
    const std::uint64_t head = read_whole(*in_, (most_32 << leaf_flag_count) + 7);
    if ((head & leaf_flag) != 0) {
      tree_.nodes.push_back({.link = static_cast<std::uint32_t>(tree_.leaves.size())});
      read_leaf(head);
      return;
    }
    const TreeNode split = read_split(head);
    in_->require(!split.continues || (parent != nullptr && is_branch(split) && is_branch(*parent) &&
                                      parent->column == split.column),
                 "the branches of a split do not belong together");
    tree_.nodes.push_back(split);
    waiting_.push_back(index);
  }

  [[nodiscard]] bool is_branch(const TreeNode& split) const {
    return split.on_categories && !split.missing_left && tree_.listed_categories(split).size() == 1;
  }

  TreeNode read_split(std::uint64_t head) {
    in_->require(head >> split_flag_count < std::min(columns_, TreeNode::most_columns),
                 "a split's column does not exist");
    TreeNode split = {.column = static_cast<std::uint32_t>(head >> split_flag_count),
                      .is_leaf = false,
                      .missing_left = (head & missing_left_flag) != 0,
                      .saw_missing = (head & saw_missing_flag) != 0,
                      .on_categories = (head & categories_flag) != 0,
                      .continues = (head & continues_flag) != 0};
    if (!split.on_categories) {
      split.threshold = read_real(*in_);
      in_->require(split.threshold >= std::numeric_limits<double>::lowest(),
                   "a threshold is not a number");
      return split;
    }
    split.threshold = static_cast<double>(tree_.category_lists.size());
    const auto length = static_cast<std::uint32_t>(read_whole(*in_, most_32));
    in_->require(length > 0, "a split lists no category");
    tree_.category_lists.push_back(length);
    std::uint64_t least = 0;
    for (std::uint32_t entry = 0; entry < length; ++entry) {
      tree_.category_lists.push_back(read_rising(least, most_32));
    }
    return split;
  }

  /// The next of a rising list whose entries are below `bound`.
  std::uint32_t read_rising(std::uint64_t& least, std::uint64_t bound) {
    least += read_whole(*in_, most_32) + 1;
    in_->require(least <= bound, "a class or a category does not exist");
    return static_cast<std::uint32_t>(least - 1);
  }

  void read_leaf(std::uint64_t head) {
    TreeLeaf leaf = {.rows = static_cast<std::uint32_t>(head >> leaf_flag_count)};
    leaf.weight = (head & whole_weight_flag) != 0
                      ? static_cast<double>(leaf.rows + read_whole(*in_, most_32))
                      : read_real(*in_);
    in_->require(leaf.rows > 0 && leaf.weight > 0, "a leaf is empty");
    rows_ += leaf.rows;
    weight_ += leaf.weight;
    const std::size_t earlier_shares = tree_.shares.size();
    if (tree_.class_count == 0) {
      tree_.leaf_summaries.push_back(read_summary((head & pure_flag) != 0));
    } else if ((head & pure_flag) != 0) {
      std::uint64_t least = 0;
      tree_.shares.push_back({read_rising(least, tree_.class_count), 1});
    } else {
      read_shares(leaf.weight);
    }
    leaf.share_count = static_cast<std::uint32_t>(tree_.shares.size() - earlier_shares);
    tree_.leaves.push_back(leaf);
  }

  void read_shares(double weight) {
    const std::uint64_t head = read_whole(*in_, (2 * tree_.class_count) + 1);
    std::uint64_t least = 0;
    double rest = 1;
    for (std::uint64_t left = head / 2; left > 0; --left) {
      ClassShare entry = {.label = read_rising(least, tree_.class_count)};
      if (head % 2 == 1) {
        entry.share = static_cast<double>(read_whole(*in_, 2 * most_whole)) / weight;
      } else {
        entry.share = left == 1 ? read_near(*in_, rest) : read_real(*in_);
      }
      in_->require(entry.share > 0, "a class's share is not above zero");
      tree_.shares.push_back(entry);
      rest -= entry.share;
    }
    in_->require(std::abs(rest) < 1e-6, "a leaf's shares do not add up to 1");
  }

  NodeSummary read_summary(bool pure) {
    const NodeSummary summary = {read_real(*in_), pure ? 0 : read_real(*in_)};
    in_->require(std::isfinite(summary.value) && std::isfinite(summary.impurity),
                 "a number is not finite");
    const double most = tree_.class_count == 1 ? 0 : 1 + 1e-6;
    in_->require(tree_.class_count == 0 || (summary.value > -1e-6 && summary.value <= most),
                 "a class's share is out of range");
    return summary;
  }

  ByteReader* in_;
  std::size_t columns_;
  Tree tree_;
  std::vector<std::size_t> waiting_;  ///< Splits whose right child is still to come.
  std::uint64_t rows_ = 0;
  double weight_ = 0;
};

}  // namespace

void write_tree(ByteWriter& out, const Tree& tree) {
  out.number(tree.criterion);
  write_real(out, tree.ccp_alpha);
  out.number(static_cast<std::uint8_t>(flag_if(!tree.node_summaries.empty(), summaries_flag) |
                                       flag_if(tree.rates_digest != 0, rates_flag) |
                                       flag_if(tree.drew_counts, counts_flag)));
  if (tree.rates_digest != 0) out.number(tree.rates_digest);
  out.number(tree.nodes.size());
  for (const Tree* target : tree::targets_of(tree)) {
    std::span<const ClassShare> shares = target->shares;
    for (std::size_t index = 0; index < tree.nodes.size(); ++index) {
      const TreeNode& node = tree.nodes[index];
      if (node.is_leaf) {
        const std::size_t count = target->leaves[node.link].share_count;
        write_leaf(out, *target, node.link, shares.first(count));
        shares = shares.subspan(count);
      } else if (target == &tree) {
        write_split(out, tree, node);
      }
      if (tree.node_summaries.empty() || !summary_follows(tree, node)) continue;
      write_real(out, target->node_summaries[index].value);
      write_real(out, target->node_summaries[index].impurity);
    }
  }
}

Tree read_tree(ByteReader& in, std::size_t columns, std::span<const std::size_t> classes) {
  Tree tree = TreeReader(in, columns, classes.front()).read();
  in.require(classes.size() == 1 || tree.class_count == 0 || tree.node_summaries.empty(),
             "a monotonic tree has several targets");
  for (const std::size_t count : classes.subspan(1))
    tree.more_targets.push_back(TreeReader(in, columns, count).read_target(tree));
  return tree;
}

}  // namespace hingewood::model
