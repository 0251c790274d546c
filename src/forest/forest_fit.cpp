#include "forest/forest_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "core/row_list.hpp"
#include "tree/grower.hpp"

namespace hingewood {
namespace {

enum Stream : std::uint8_t { rows_stream, columns_stream, splits_stream };

Random stream(const ForestParams& params, std::size_t tree, Stream purpose) {
  return Random(static_cast<std::uint64_t>(params.tree.random_state)).branch(tree).branch(purpose);
}

std::size_t draw_count(const Amount& amount, std::size_t rows) {
  // A sample with replacement may be larger than the data.
  const bool is_number = amount.rule == Amount::Rule::share || amount.rule == Amount::Rule::count;
  if (!is_number) return part_of(amount, rows, "max_samples", "rows");
  const double draws =
      amount.value * (amount.rule == Amount::Rule::share ? static_cast<double>(rows) : 1);
  if (draws > 1e9)
    fail<ParameterError>("max_samples asks for {:.0f} rows in each tree; give at most 1e9", draws);
  return static_cast<std::size_t>(std::max(draws, 1.0));
}

std::vector<std::size_t> sample_columns(std::size_t columns, std::size_t count,
                                        const ForestParams& params, std::size_t tree) {
  auto chosen = first_rows(columns);
  if (count == columns && !params.bootstrap_features) return chosen;
  Random random = stream(params, tree, columns_stream);
  for (std::size_t turn = 0; turn < count; ++turn) {
    if (params.bootstrap_features) {
      chosen[turn] = random.below(columns);
    } else {
      std::swap(chosen[turn], chosen[turn + random.below(columns - turn)]);
    }
  }
  chosen.resize(count);
  std::ranges::sort(chosen);
  return chosen;
}

/// Gives each class in the sample the same weight.
void balance(const TreeData& data, std::span<double> weights) {
  std::vector<double> totals(data.class_count);
  for (std::size_t row = 0; row < weights.size(); ++row) totals[data.classes[row]] += weights[row];
  const auto present = std::ranges::count_if(totals, [](double total) { return total > 0; });
  const double each = std::reduce(totals.begin(), totals.end()) / static_cast<double>(present);
  for (std::size_t row = 0; row < weights.size(); ++row) {
    if (weights[row] > 0) weights[row] *= each / totals[data.classes[row]];
  }
}

}  // namespace

std::vector<std::uint32_t> sample_counts(std::span<const double> weights,
                                         const ForestParams& params, std::size_t tree) {
  const auto has_weight = [](double weight) { return weight > 0; };
  const auto rows = static_cast<std::size_t>(std::ranges::count_if(weights, has_weight));
  std::vector<std::uint32_t> counts(weights.size(), params.bootstrap ? 0 : 1);
  if (params.bootstrap) {
    Random random = stream(params, tree, rows_stream);
    for (std::size_t left = draw_count(params.max_samples, rows); left > 0; --left)
      ++counts[random.below(rows)];
  }
  if (rows == weights.size()) return counts;
  // So far they are numbered among the rows with weight.
  for (std::size_t row = weights.size(), drawn = rows; row-- > 0;)
    counts[row] = has_weight(weights[row]) ? counts[--drawn] : 0;
  return counts;
}

std::vector<Tree> fit_forest(const TreeData& data, const ForestParams& params, std::size_t first,
                             const Context& context) {
  const bool samples_rows = params.max_samples.rule != Amount::Rule::automatic &&
                            params.max_samples.rule != Amount::Rule::all;
  if (samples_rows && !params.bootstrap) {
    fail<ParameterError>(
        "max_samples cannot be set without bootstrap; turn bootstrap on, or leave max_samples "
        "unset");
  }
  const std::size_t width = data.rows.columns();
  const std::size_t columns_per_tree =
      part_of(params.max_features_per_tree, width, "max_features_per_tree", "columns");
  const GrowthRules rules = settle_rules(params.tree, data, columns_per_tree, true);
  const auto count = static_cast<std::size_t>(params.n_estimators);
  std::vector<Tree> trees(count - std::min(first, count));
  ProgressMeter progress(context, std::vector<double>(trees.size(), 1));
  with_threads(context, [&] {
    const CodedColumns columns(data, context);
    parallel_for(trees.size(), [&](std::size_t index) {
      const std::size_t tree = first + index;
      std::vector<double> weights(data.weights.size());
      std::ranges::transform(data.weights, sample_counts(data.weights, params, tree),
                             weights.begin(), std::multiplies());
      if (params.balance_each_sample && data.class_count > 0) balance(data, weights);
      const TreeSample sample = {weights, sample_columns(width, columns_per_tree, params, tree),
                                 stream(params, tree, splits_stream)};
      trees[index] = grow_pruned_tree(data, columns, rules, params.tree.ccp_alpha, sample, context);
      progress.update(index, 1);
    });
  });
  return trees;
}

}  // namespace hingewood
