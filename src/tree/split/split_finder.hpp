#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "tree/criteria/scorer.hpp"
#include "tree/growth_rules.hpp"
#include "tree/split/node_reader.hpp"
#include "tree/split/sorted_subtree.hpp"
#include "tree/split/sparse_counts.hpp"

namespace hingewood::tree {

/// A split in terms of codes.
struct NodeSplit {
  std::size_t column = 0;
  Code cut = 0;  ///< Numbers with codes up to this go left.
  bool missing_left = false;
  std::optional<double> threshold = std::nullopt;  ///< If it was drawn, in place of the midpoint.
  /// For categories: the codes in the node, rising, and whether each goes left.
  std::vector<Code> categories = {};
  std::vector<bool> goes_left = {};
  bool has_branches = false;  ///< One for each of `categories`, in place of `goes_left`.
};

/// Finds a node's best split among the columns that it draws.
///
/// Of splits with equal gain the first wins. Columns come from the fewest distinct values up, or as
/// drawn in a forest or if not all are tried. Cuts come from the lowest up, missing values right
/// first.
class SplitFinder {
 public:
  /// `pool` lists the columns that the tree may use.
  SplitFinder(const CodedColumns& columns, const GrowthRules& rules, std::vector<std::size_t> pool,
              std::size_t most_rows, Scorer& scorer, Random random);

  /// Lets it carry knowledge down from the root, whose rows these are. It must then hear of each
  /// node, depth first and left before right, by `follow_split` or `follow_leaf`.
  void prepare_depth_first(const TreeData& data, std::span<const double> weights,
                           std::span<const Row> rows);
  void follow_split(std::span<const Row> left, std::span<const Row> right);
  void follow_leaf() {
    if (indicators_) indicators_->pop();
    if (sparse_) sparse_->pop();
  }

  /// `rows` is the scorer's node, and `cost` its impurity times its weight. The first `constants`
  /// columns that were found constant are so here too; on return that holds for its children.
  bool find(std::span<const Row> rows, double cost, std::size_t& constants, BestSplit& record);

  /// The split that `find` found.
  [[nodiscard]] const NodeSplit& split() const { return split_; }

  /// The codes of `rows` in a column. They are at hand if that is the split just found.
  NodeCodes codes(std::span<const Row> rows, std::size_t column);

  /// Call this before `codes` for any other node than the last one searched.
  void forget() { best_ = {}; }

  [[nodiscard]] bool is_missing(std::size_t column, Code code) const {
    return code == (*columns_)[column].missing_code();
  }

 private:
  [[nodiscard]] bool tries_all() const { return rules_->max_features >= pool_.size(); }
  void try_all(double max_gain, std::size_t& constants, BestSplit& record);
  void try_drawn(double max_gain, std::size_t& constants, BestSplit& record);
  void keep_cut(Code cut, bool missing_left, std::optional<double> threshold = std::nullopt);
  double draw_threshold(const CodedColumn& column, Code low, Code high);

  /// These two return false if the column is constant.
  bool try_column(std::size_t column, BestSplit& record);
  bool try_splits(std::size_t column, BestSplit& record);

  /// These three return true if they found a new best split.
  bool try_numbers(const CodedColumn& column, const NodeCodes& node, BestSplit& record);
  bool try_random_cut(const CodedColumn& column, const NodeCodes& node, BestSplit& record);
  bool try_categories(const CodedColumn& column, const NodeCodes& node, BestSplit& record);

  template <class Recode>
  NodeCodes recoded(const NodeCodes& node, Code low, Code high, const Recode& recode);

  const CodedColumns* columns_;
  const GrowthRules* rules_;
  Scorer* scorer_;
  Random random_;
  NodeReader reader_;
  std::optional<IndicatorCounts> indicators_;
  std::optional<SparseCounts> sparse_;
  std::optional<SortedSubtree> subtree_;
  std::size_t node_size_ = 0;
  std::vector<std::size_t> pool_;
  std::vector<std::uint8_t> is_constant_;
  std::vector<std::size_t> constants_;
  Buffer<Code> codes_;
  Buffer<Code> best_codes_;
  Buffer<Code> recoded_;
  std::vector<Code> local_codes_;  ///< By a categorical column's code; zeros between uses.
  NodeCodes best_;                 ///< Empty if they were not kept.
  NodeSplit split_;
};

}  // namespace hingewood::tree
