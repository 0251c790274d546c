#include <algorithm>
#include <cmath>
#include <utility>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "forest/column_set.hpp"
#include "forest/out_of_bag.hpp"
#include "forest/row_draws.hpp"
#include "tree/cell_at.hpp"
#include "tree/leaf_shares.hpp"

namespace hingewood::forest {
namespace {

/// The loss of each row in each leaf: 1 for a wrong label, or the squared error.
///
/// A leaf's label is the class that it favours most, beside the tree as a whole. That is the best
/// for balanced accuracy, and a rare class can have it without being a majority.
class Losses {
 public:
  Losses(const Tree& tree, const tree::TreeData& data) : tree_(&tree), data_(&data) {
    if (data.class_count == 0) return;
    const auto leaves = tree::leaf_shares(tree);
    std::vector<double> totals(data.class_count);
    for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf) {
      for (const auto& [label, share] : leaves[leaf])
        totals[label] += share * tree.leaves[leaf].weight;
    }
    const auto lift = [&](const ClassShare& entry) { return entry.share / totals[entry.label]; };
    for (const auto shares : leaves) labels_.push_back(std::ranges::max(shares, {}, lift).label);
  }

  [[nodiscard]] double of(std::size_t row, std::size_t node) const {
    const std::size_t leaf = tree_->nodes[node].link;
    if (data_->class_count > 0) return std::cmp_equal(labels_[leaf], data_->classes[row]) ? 0 : 1;
    return std::pow(data_->values[row] - tree_->leaf_summaries[leaf].value, 2);
  }

 private:
  const Tree* tree_;
  const tree::TreeData* data_;
  std::vector<std::uint32_t> labels_;
};

/// Adds `weight` times the rise in one row's loss when each column in turn takes the donor's cell.
///
/// Only a column on the row's path can matter, and only from the first split that then turns the
/// other way, so the work does not grow with the number of columns.
template <class View>
void add_loss_changes(const Tree& tree, const View& view, const Losses& losses, std::size_t row,
                      double weight, std::size_t donor, const ColumnSet& columns,
                      std::vector<std::pair<std::size_t, std::size_t>>& detours,
                      std::span<double> changes) {
  const auto child = [&](std::size_t node, std::size_t source) -> std::size_t {
    const TreeNode& split = tree.nodes[node];
    return tree.goes_left(split, tree::cell_at(view, source, split.column)) ? node + 1 : split.link;
  };
  detours.clear();
  std::size_t node = 0;
  while (!tree.nodes[node].is_leaf) {
    const std::size_t column = tree.nodes[node].column;
    const std::size_t other = child(node, donor);
    node = child(node, row);
    const auto on_column = [column](const auto& detour) { return detour.first == column; };
    if (other != node && std::ranges::none_of(detours, on_column)) {
      detours.emplace_back(column, other);
    }
  }
  const double loss = losses.of(row, node);
  for (auto [column, other] : detours) {
    while (!tree.nodes[other].is_leaf) {
      other = child(other, tree.nodes[other].column == column ? donor : row);
    }
    changes[columns.place(column)] += weight * (losses.of(row, other) - loss);
  }
}

bool holds(const RowBits& bits, std::size_t row) {
  return ((bits[row / 64] >> (row % 64)) & 1U) != 0;
}

/// What a row's loss in one tree takes off the score. A heavy row is out of bag less often than a
/// light one, so each row's part of the score is divided among the trees that score it.
std::vector<double> loss_weights(const tree::TreeData& data, std::span<const RowBits> left_out) {
  std::vector<double> tree_counts(data.weights.size());
  for (const RowBits& bits : left_out) {
    for (std::size_t row = 0; row < tree_counts.size(); ++row)
      tree_counts[row] += holds(bits, row) ? 1 : 0;
  }
  std::vector<std::size_t> rows;
  std::vector<double> totals(data.class_count);
  for (std::size_t row = 0; row < tree_counts.size(); ++row) {
    if (tree_counts[row] == 0) continue;
    rows.push_back(row);
    if (data.class_count > 0) totals[data.classes[row]] += data.sample_weight(row);
  }
  std::vector<double> weights(tree_counts.size());
  if (rows.empty()) return weights;
  const auto classes =
      static_cast<double>(std::ranges::count_if(totals, [](double total) { return total > 0; }));
  const double spread = data.class_count > 0 ? 0 : squared_deviations(data, rows);
  for (const std::size_t row : rows) {
    const double unit = data.class_count > 0 ? classes * totals[data.classes[row]] : spread;
    if (unit > 0) weights[row] = data.sample_weight(row) / unit / tree_counts[row];
  }
  return weights;
}

/// One tree's part of the fall in the score, for each column that it reads.
using ScoreDrops = std::vector<std::pair<std::uint32_t, double>>;

/// `ends` are the running sums of the sample weights, by which donors are drawn.
ScoreDrops score_drops(const Tree& tree, const tree::TreeData& data, const RowBits& left_out,
                       std::span<const double> weights, std::span<const double> ends, Random random,
                       const Context& context) {
  const Losses losses(tree, data);
  const ColumnSet columns(
      ColumnSet::read_by(tree.nodes, data.rows.columns(), [](const TreeNode&) { return true; }));
  std::vector<double> amounts(columns.size());
  std::vector<std::pair<std::size_t, std::size_t>> detours;
  data.rows.visit([&](const auto& view) {
    for (std::size_t row = 0; row < weights.size(); ++row) {
      if (!holds(left_out, row)) continue;
      context.throw_if_cancelled();
      // Columns are replaced one at a time, so one donor serves them all.
      const auto donor =
          std::upper_bound(ends.begin(), ends.end() - 1, random.fraction() * ends.back());
      add_loss_changes(tree, view, losses, row, weights[row],
                       static_cast<std::size_t>(donor - ends.begin()), columns, detours, amounts);
    }
  });
  ScoreDrops drops;
  for (const auto column : columns.members())
    drops.emplace_back(column, amounts[columns.place(column)]);
  return drops;
}

}  // namespace

std::vector<double> out_of_bag_importances(std::span<const Tree> trees, const tree::TreeData& data,
                                           const ForestParams& params, const Context& context) {
  std::vector<double> ends(data.weights.size());
  double total = 0;
  for (std::size_t row = 0; row < ends.size(); ++row) ends[row] = total += data.sample_weight(row);
  std::vector<ScoreDrops> drops(trees.size());
  with_threads(context, [&] {
    const std::vector<RowBits> left_out = RowDraws(data, params).left_out(trees, context);
    const std::vector<double> weights = loss_weights(data, left_out);
    parallel_for(trees.size(), [&](std::size_t tree) {
      drops[tree] = score_drops(trees[tree], data, left_out[tree], weights, ends,
                                tree_stream(params, tree, TreeStream::shuffles), context);
    });
  });
  std::vector<double> importances(data.rows.columns());
  for (const ScoreDrops& tree_drops : drops) {
    for (const auto& [column, amount] : tree_drops) importances[column] += amount;
  }
  return importances;
}

}  // namespace hingewood::forest
