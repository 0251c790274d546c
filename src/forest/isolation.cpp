#include "forest/isolation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "forest/forest_fit.hpp"
#include "forest/packed_forest.hpp"
#include "forest/row_draws.hpp"
#include "tree/grower.hpp"

namespace hingewood {

double Isolation::usual_path(std::size_t rows) {
  if (rows <= 2) return rows == 2 ? 1 : 0;
  const auto others = static_cast<double>(rows - 1);
  return (2 * (std::log(others) + std::numbers::egamma)) - (2 * others / (others + 1));
}

double Isolation::score(double path) const {
  return sample_size < 2 ? -0.5 : -std::exp2(-path / usual_path(sample_size));
}

}  // namespace hingewood

namespace hingewood::forest {
namespace {

/// Draws rows in proportion to their weights, at a cost that follows the sample where it can.
class Sampler {
 public:
  Sampler(std::span<const double> weights, bool replaces) : weights_(weights), replaces_(replaces) {
    for (std::size_t row = 0; row < weights.size(); ++row) {
      if (weights[row] == 0) continue;
      rows_.push_back(row);
      is_uniform_ = is_uniform_ && weights[row] == weights[rows_.front()];
      ends_.push_back((ends_.empty() ? 0 : ends_.back()) + weights[row]);
    }
  }

  [[nodiscard]] std::vector<std::size_t> draw(std::size_t count, Random random) const {
    std::vector<std::size_t> places(count);
    if (replaces_) {
      for (std::size_t& place : places) {
        const double point = random.fraction() * ends_.back();
        place = std::upper_bound(ends_.begin(), ends_.end() - 1, point) - ends_.begin();
      }
    } else if (is_uniform_) {
      // Fisher and Yates's shuffle, which holds only what it has moved.
      std::unordered_map<std::size_t, std::size_t> moved(2 * count);
      const auto at = [&](std::size_t place) -> std::size_t& {
        return moved.try_emplace(place, place).first->second;
      };
      for (std::size_t turn = 0; turn < count; ++turn)
        places[turn] = std::exchange(at(turn + random.below(rows_.size() - turn)), at(turn));
    } else {
      // The first to arrive, at exponential times (Efraimidis and Spirakis, 2006).
      std::vector<std::pair<double, std::size_t>> times(rows_.size());
      for (std::size_t place = 0; place < times.size(); ++place)
        times[place] = {-std::log1p(-random.fraction()) / weights_[rows_[place]], place};
      std::ranges::nth_element(times, times.begin() + static_cast<std::ptrdiff_t>(count) - 1);
      for (std::size_t turn = 0; turn < count; ++turn) places[turn] = times[turn].second;
    }
    std::ranges::sort(places);
    for (std::size_t& place : places) place = rows_[place];
    return places;
  }

 private:
  std::span<const double> weights_;
  bool replaces_;
  bool is_uniform_ = true;
  std::vector<std::size_t> rows_;  ///< Those with weight.
  std::vector<double> ends_;
};

/// A leaf's path is its depth, and what its rows would usually add to that.
void store_paths(Tree& tree) {
  std::vector<double> depths(tree.nodes.size());
  for (std::size_t index = 0; index < depths.size(); ++index) {
    const TreeNode& node = tree.nodes[index];
    if (node.is_leaf) {
      tree.leaf_summaries[node.link] = {
          depths[index] + Isolation::usual_path(tree.leaves[node.link].rows), 0};
    } else {
      depths[index + 1] = depths[node.link] = depths[index] + 1;
    }
  }
}

}  // namespace

std::size_t isolation_sample_size(const tree::TreeData& data, const ForestParams& params,
                                  const Context& context) {
  constexpr std::size_t usual = 256;
  const auto rows = data.weights.size() - std::ranges::count(data.weights, 0.0);
  const Amount& wanted = params.max_samples;
  if (wanted.rule == Amount::Rule::automatic) return std::min(usual, rows);
  if (wanted.rule != Amount::Rule::count || wanted.value <= static_cast<double>(rows))
    return tree::part_of(wanted, rows, "max_samples", "rows");
  context.warn(
      fmt::format("max_samples is {}, but there are {} rows; max_samples will be set to "
                  "n_samples for estimation",
                  wanted.value, rows));
  return rows;
}

std::vector<Tree> grow_isolation_trees(const tree::TreeData& data, const ForestParams& params,
                                       std::size_t sample_size, std::size_t first,
                                       const Context& context) {
  const std::size_t width = data.rows.columns();
  const std::size_t columns_per_tree =
      tree::part_of(params.max_features_per_tree, width, "max_features_per_tree", "columns");
  // With distinct targets no node is pure, and with one random cut to choose from they decide
  // nothing.
  std::vector<double> targets(sample_size);
  std::iota(targets.begin(), targets.end(), 0);
  const std::vector<double> ones(sample_size, 1);
  const tree::TreeData blank = {.rows = data.rows,
                                .category_counts = data.category_counts,
                                .values = targets,
                                .weights = ones};
  const auto usual_depth =
      static_cast<std::int64_t>(std::bit_width(std::max<std::size_t>(sample_size, 2) - 1));
  const tree::GrowthRules rules =
      tree::resolve_rules({.splitter = Splitter::random,
                           .max_depth = params.tree.max_depth.value_or(usual_depth),
                           .max_features = 1},
                          blank, columns_per_tree, true);

  const Sampler sampler(data.weights, params.bootstrap);
  std::vector<Tree> trees(static_cast<std::size_t>(params.n_estimators) - first);
  ProgressMeter progress(context, std::vector<double>(trees.size(), 1));
  parallel_for(trees.size(), [&](std::size_t index) {
    const std::size_t number = first + index;
    tree::TreeData own = blank;
    own.rows =
        data.rows.take(sampler.draw(sample_size, tree_stream(params, number, TreeStream::rows)));
    const tree::TreeSample sample = {ones, sample_columns(width, columns_per_tree, params, number),
                                     tree_stream(params, number, TreeStream::splits)};
    trees[index] = tree::grow_tree(own, tree::CodedColumns(own, context), rules, sample, context);
    store_paths(trees[index]);
    progress.update(index, 1);
  });
  return trees;
}

void fit_offset(Isolation& isolation, std::span<const Tree> trees, const tree::TreeData& data,
                double contamination, const Context& context) {
  std::vector<double> paths(data.rows.rows());
  PackedForest(trees, data.rows.columns(), Voting::soft).predict(data.rows, paths, context);
  std::vector<std::pair<double, double>> scores;
  for (std::size_t row = 0; row < paths.size(); ++row) {
    if (data.weights[row] > 0) scores.emplace_back(isolation.score(paths[row]), data.weights[row]);
  }
  std::ranges::sort(scores);
  // Between two rows it is interpolated, as NumPy's percentile is.
  double rest = contamination *
                (std::reduce(data.weights.begin(), data.weights.end()) - scores.back().second);
  std::size_t place = 0;
  for (; place + 2 < scores.size() && rest >= scores[place].second; ++place)
    rest -= scores[place].second;
  isolation.offset =
      std::lerp(scores[place].first, scores[std::min(place + 1, scores.size() - 1)].first,
                std::min(rest / scores[place].second, 1.0));
}

}  // namespace hingewood::forest
