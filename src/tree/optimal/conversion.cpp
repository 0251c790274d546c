#include "tree/optimal/conversion.hpp"

#include <algorithm>
#include <utility>

#include "tree/cell_at.hpp"
#include "tree/grown_tree.hpp"
#include "tree/split/partition.hpp"

namespace hingewood::tree {
namespace {

struct CutFinder {
  const Tree* tree;
  const TreeData* data;
  std::span<const Order> orders;
  const SearchProblem* problem;

  [[nodiscard]] Subtree convert(std::size_t index, const RowSet& rows) const {
    const SortedRows& sorted = *problem->sorted;
    const TreeNode& node = tree->nodes[index];
    Subtree leaf = {problem->loss->leaf_error(rows) + problem->price, {Cut()}};
    for (std::uint32_t order = 0; order < orders.size() && !node.is_leaf; ++order) {
      if (orders[order].column != node.column) continue;
      // The order holds the split if the rows change sides just once, between two ranks.
      std::vector<std::size_t> changes;
      std::size_t previous = 0;
      bool was_left = false;
      data->rows.visit([&](const auto& view) {
        for_each_place(sorted.bits(rows, order), [&](std::size_t place) {
          const bool left =
              tree->goes_left(node, cell_at(view, sorted.rows(order)[place], node.column));
          if (changes.empty() || left != was_left) changes.push_back(place);
          if (changes.size() == 1) previous = place;
          was_left = left;
        });
      });
      if (changes.size() != 2 || sorted.ranks(order)[previous] == sorted.ranks(order)[changes[1]])
        continue;
      const Cut cut = {order, sorted.ranks(order)[changes[1]]};
      RowSet low;
      RowSet high;
      sorted.split(rows, cut, low, high);
      const Subtree split = Subtree::joined(cut, convert(was_left ? node.link : index + 1, low),
                                            convert(was_left ? index + 1 : node.link, high));
      return split.cost < leaf.cost ? split : leaf;
    }
    return leaf;
  }
};

class TreeBuilder {
 public:
  TreeBuilder(const TreeData& data, const CodedColumns& columns, const GrowthRules& rules,
              std::span<const Order> orders, const SortedRows& sorted, GrownTree& tree)
      : columns_(&columns),
        orders_(orders),
        sorted_(&sorted),
        tree_(&tree),
        scorer_(make_scorer(rules.criterion, data, data.weights)),
        reader_(columns),
        partitioner_(columns, sorted.size(), rules.tidy_thresholds),
        codes_(sorted.size() + simd::node_padding),
        is_low_(columns.rows()) {}

  /// Builds the node from the subtree that the `cuts` start with.
  void build(std::size_t node, std::span<const Cut> cuts) {
    const auto rows = tree_->rows_of(node);
    scorer_->load(rows, tree_->nodes[node].totals);
    const Cut cut = cuts.front();
    if (cut.rank == 0) return;
    for (std::size_t place = 0; place < sorted_->size(); ++place)
      is_low_[sorted_->rows(cut.order)[place]] =
          sorted_->ranks(cut.order)[place] < cut.rank ? 1 : 0;
    const std::size_t column = orders_[cut.order].column;
    reader_.enter(rows);
    const NodeCodes codes = reader_.read(column, codes_.data());
    const auto [split, is_mirrored] = state(column, rows, codes);

    const std::size_t left =
        tree_->add_children(node, partitioner_.apply(split, codes, *tree_, node));
    build(left + (is_mirrored ? 1 : 0), cuts.subspan(1));
    build(left + (is_mirrored ? 0 : 1), cuts.subspan(1 + subtree_size(cuts.subspan(1))));
  }

 private:
  /// The split as a greedy tree would state it, and whether that sends the low ranks right.
  [[nodiscard]] std::pair<NodeSplit, bool> state(std::size_t index, std::span<const Row> rows,
                                                 const NodeCodes& node) const {
    const CodedColumn& column = (*columns_)[index];
    enum class Side : std::uint8_t { absent, low, high };
    std::vector<Side> sides(column.missing_code() + std::size_t{1});
    for (std::size_t member = 0; member < rows.size(); ++member)
      sides[node.codes[member]] = is_low_[rows[member]] != 0 ? Side::low : Side::high;
    const Side left = sides[node.low];
    NodeSplit split = {.column = index, .missing_left = sides.back() == left};
    for (Code code = node.low; code <= node.high; ++code) {
      if (sides[code] == left && code != column.missing_code()) split.cut = code;
      if (sides[code] == Side::absent || !column.is_categorical) continue;
      split.categories.push_back(code);
      split.goes_left.push_back(sides[code] == left);
    }
    return {split, left == Side::high};
  }

  const CodedColumns* columns_;
  std::span<const Order> orders_;
  const SortedRows* sorted_;
  GrownTree* tree_;
  std::unique_ptr<Scorer> scorer_;
  NodeReader reader_;
  Partitioner partitioner_;
  Buffer<Code> codes_;
  std::vector<std::uint8_t> is_low_;  ///< By row.
};

}  // namespace

Subtree to_cuts(const Tree& tree, const TreeData& data, std::span<const Order> orders,
                const SearchProblem& problem) {
  return CutFinder{&tree, &data, orders, &problem}.convert(0, problem.sorted->all());
}

Tree to_tree(const Subtree& subtree, const TreeData& data, const CodedColumns& columns,
             const GrowthRules& rules, std::span<const Order> orders, const SortedRows& sorted,
             std::span<const Row> rows) {
  GrownTree tree({rows.begin(), rows.end()});
  TreeBuilder(data, columns, rules, orders, sorted, tree).build(0, subtree.cuts);
  return std::move(tree).finish(data, data.weights, rules);
}

}  // namespace hingewood::tree
