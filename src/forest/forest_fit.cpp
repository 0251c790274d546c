#include "forest/forest_fit.hpp"

#include <algorithm>
#include <numeric>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "core/row_list.hpp"
#include "forest/row_draws.hpp"
#include "tree/grower.hpp"

namespace hingewood::forest {
namespace {

/// Gives each class in the sample the same weight. The factors of several targets multiply.
void balance(const tree::TreeData& data, std::span<double> weights) {
  const std::vector<double> drawn(weights.begin(), weights.end());
  for (std::size_t target = 0; target < data.target_count(); ++target) {
    const tree::TreeData own = data.for_target(target);
    std::vector<double> totals(own.class_count);
    for (std::size_t row = 0; row < drawn.size(); ++row) totals[own.classes[row]] += drawn[row];
    const auto present = std::ranges::count_if(totals, [](double total) { return total > 0; });
    const double each = std::reduce(totals.begin(), totals.end()) / static_cast<double>(present);
    for (std::size_t row = 0; row < weights.size(); ++row) {
      if (weights[row] > 0) weights[row] *= each / totals[own.classes[row]];
    }
  }
}

}  // namespace

std::vector<std::size_t> sample_columns(std::size_t columns, std::size_t count,
                                        const ForestParams& params, std::size_t tree) {
  auto chosen = first_rows(columns);
  if (count == columns && !params.bootstrap_features) return chosen;
  Random random = tree_stream(params, tree, TreeStream::columns);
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

std::vector<Tree> fit_forest(const tree::TreeData& data, const ForestParams& params,
                             std::size_t first, const Context& context) {
  const bool samples_rows = params.max_samples.rule != Amount::Rule::automatic &&
                            params.max_samples.rule != Amount::Rule::all;
  if (samples_rows && !params.bootstrap) {
    fail<ParameterError>(
        "max_samples cannot be set without bootstrap; turn bootstrap on, or leave max_samples "
        "unset");
  }
  const std::size_t width = data.rows.columns();
  const std::size_t columns_per_tree =
      tree::part_of(params.max_features_per_tree, width, "max_features_per_tree", "columns");
  const tree::GrowthRules rules = tree::resolve_rules(params.tree, data, columns_per_tree, true);
  const auto count = static_cast<std::size_t>(params.n_estimators);
  std::vector<Tree> trees(count - std::min(first, count));
  const RowDraws draws(data, params);
  ProgressMeter progress(context, std::vector<double>(trees.size(), 1));
  with_threads(context, [&] {
    const tree::CodedColumns columns(data, context);
    parallel_for(trees.size(), [&](std::size_t index) {
      const std::size_t tree = first + index;
      std::vector<double> weights = draws.tree_weights(tree);
      if (params.balance_each_sample && data.class_count > 0) balance(data, weights);
      const tree::TreeSample sample = {weights,
                                       sample_columns(width, columns_per_tree, params, tree),
                                       tree_stream(params, tree, TreeStream::splits)};
      trees[index] =
          tree::grow_pruned_tree(data, columns, rules, params.tree.ccp_alpha, sample, context);
      draws.mark(trees[index]);
      progress.update(index, 1);
    });
  });
  return trees;
}

}  // namespace hingewood::forest
