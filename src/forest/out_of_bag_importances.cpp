#include <algorithm>
#include <cmath>
#include <utility>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "forest/forest_fit.hpp"
#include "forest/out_of_bag.hpp"
#include "forest/packed_trees.hpp"
#include "tree/cell_at.hpp"
#include "tree/leaf_shares.hpp"

namespace hingewood {
namespace {

/// Apart from the streams that grew the tree.
constexpr std::uint64_t shuffle_stream = 100;

/// The loss of each row in each leaf: 1 for a wrong label, or the squared error.
class Losses {
 public:
  Losses(const Tree& tree, const TreeData& data) : tree_(&tree), data_(&data) {
    if (data.class_count == 0) return;
    for (const auto shares : leaf_shares(tree)) labels_.push_back(leading_label(shares));
  }

  [[nodiscard]] double of(std::size_t row, std::size_t node) const {
    const std::size_t leaf = tree_->nodes[node].link;
    if (data_->class_count > 0) return std::cmp_equal(labels_[leaf], data_->classes[row]) ? 0 : 1;
    return std::pow(data_->values[row] - tree_->leaf_summaries[leaf].value, 2);
  }

  /// The total loss that takes one off the accuracy or R^2 of some rows.
  [[nodiscard]] double unit(std::span<const std::size_t> rows) const {
    const auto count = static_cast<double>(rows.size());
    if (data_->class_count > 0 || rows.empty()) return count;
    const double origin = data_->values[rows.front()];
    double mean = 0;
    for (const std::size_t row : rows) mean += (data_->values[row] - origin) / count;
    double spread = 0;
    for (const std::size_t row : rows) spread += std::pow(data_->values[row] - origin - mean, 2);
    return spread;
  }

 private:
  const Tree* tree_;
  const TreeData* data_;
  std::vector<std::uint32_t> labels_;
};

/// Adds how much one row's loss rises when each column in turn takes the donor's cell.
///
/// Only a column on the row's path can matter, and only from the first split that then turns the
/// other way, so the work does not grow with the number of columns.
template <class View>
void add_rises(const Tree& tree, const View& view, const Losses& losses, std::size_t row,
               std::size_t donor, const ColumnSet& columns,
               std::vector<std::pair<std::size_t, std::size_t>>& detours, std::span<double> rises) {
  const auto child = [&](std::size_t node, std::size_t source) -> std::size_t {
    const TreeNode& split = tree.nodes[node];
    return tree.goes_left(split, cell_at(view, source, split.column)) ? node + 1 : split.link;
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
    rises[columns.place(column)] += losses.of(row, other) - loss;
  }
}

/// How far one tree's score falls for each column that it reads.
struct Falls {
  bool has_score = false;
  std::vector<std::uint32_t> columns;
  std::vector<double> amounts;
};

Falls falls_of(const Tree& tree, std::size_t index, const TreeData& data,
               const ForestParams& params, const Context& context) {
  const auto counts = sample_counts(data.weights, params, index);
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < counts.size(); ++row) {
    if (counts[row] == 0 && data.weights[row] > 0) rows.push_back(row);
  }
  const Losses losses(tree, data);
  const double unit = losses.unit(rows);
  if (unit == 0) return {};

  // Columns are shuffled one at a time, so one order serves them all.
  auto donors = rows;
  Random random = Random(static_cast<std::uint64_t>(params.tree.random_state))
                      .branch(index)
                      .branch(shuffle_stream);
  for (std::size_t left = donors.size(); left > 1; --left) {
    std::swap(donors[left - 1], donors[random.below(left)]);
  }
  const ColumnSet columns(
      ColumnSet::read_by(tree.nodes, data.rows.columns(), [](const TreeNode&) { return true; }));
  std::vector<double> amounts(columns.size());
  std::vector<std::pair<std::size_t, std::size_t>> detours;
  data.rows.visit([&](const auto& view) {
    for (std::size_t turn = 0; turn < rows.size(); ++turn) {
      context.throw_if_cancelled();
      add_rises(tree, view, losses, rows[turn], donors[turn], columns, detours, amounts);
    }
  });
  for (double& amount : amounts) amount /= unit;
  return {true, {columns.members().begin(), columns.members().end()}, std::move(amounts)};
}

}  // namespace

std::vector<double> out_of_bag_importances(std::span<const Tree> trees, const TreeData& data,
                                           const ForestParams& params, const Context& context) {
  std::vector<Falls> falls(trees.size());
  with_threads(context, [&] {
    parallel_for(trees.size(), [&](std::size_t tree) {
      falls[tree] = falls_of(trees[tree], tree, data, params, context);
    });
  });
  const auto scored = static_cast<double>(std::ranges::count_if(falls, &Falls::has_score));
  std::vector<double> importances(data.rows.columns());
  for (const Falls& fall : falls) {
    for (std::size_t place = 0; place < fall.columns.size(); ++place) {
      importances[fall.columns[place]] += fall.amounts[place] / scored;
    }
  }
  return importances;
}

}  // namespace hingewood
