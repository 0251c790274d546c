#include "tree/tree_fit.hpp"

#include <algorithm>
#include <variant>

#include "core/parallel.hpp"
#include "core/row_list.hpp"
#include "tree/grower.hpp"
#include "tree/optimal/optimal_tree.hpp"
#include "tree/repeats.hpp"
#include "tree/wild_targets.hpp"

namespace hingewood::tree {
namespace {

/// Among the rows with weight, so that a row without is as good as absent.
std::size_t distinct_count(const CodedColumn& column, std::span<const double> weights,
                           std::size_t weighted_rows) {
  std::vector<bool> seen(column.missing_code() + std::size_t{1});
  std::visit(
      [&]<class Cells>(const Cells& cells) {
        if constexpr (std::is_same_v<Cells, SparseCodes>) {
          for (std::size_t cell = 0; cell < cells.rows.size(); ++cell) {
            if (weights[cells.rows[cell]] == 0) continue;
            seen[cells.codes[cell]] = true;
            --weighted_rows;
          }
          if (weighted_rows > 0) seen[cells.zero] = true;
        } else {
          for (std::size_t row = 0; row < weights.size(); ++row) {
            if (weights[row] > 0) seen[cells[row]] = true;
          }
        }
      },
      column.cells);
  return static_cast<std::size_t>(std::count(seen.begin(), seen.end(), true));
}

/// The first column wins a tie, and one with fewer values is less likely to tie by chance.
std::vector<std::size_t> coarse_columns_first(const CodedColumns& columns,
                                              std::span<const double> weights) {
  const std::size_t weighted_rows =
      weights.size() - static_cast<std::size_t>(std::ranges::count(weights, 0.0));
  std::vector<std::size_t> counts(columns.size());
  for (std::size_t index = 0; index < counts.size(); ++index) {
    const CodedColumn& column = columns[index];
    counts[index] = weighted_rows < weights.size()
                        ? distinct_count(column, weights, weighted_rows)
                        : column.values.size() + (column.has_missing ? 1 : 0);
  }
  auto order = first_rows(counts.size());
  std::ranges::stable_sort(order, {}, [&](std::size_t column) { return counts[column]; });
  return order;
}

}  // namespace

Tree fit_tree(const TreeData& data, const TreeParams& params, const Context& context) {
  const Deadline deadline(params.time_limit);
  const bool is_optimal = params.search == TreeSearch::optimal;
  if (is_optimal) check_optimal_params(params, data);
  const GrowthRules rules = resolve_rules(params, data, data.rows.columns(), false);
  Tree tree;
  with_threads(context, [&] {
    const CodedColumns columns(data, context);
    const Random random(static_cast<std::uint64_t>(params.random_state));
    const auto sample_of = [&](std::span<const double> weights) {
      return TreeSample{weights, coarse_columns_first(columns, weights), random};
    };
    TreeData training = data;
    std::vector<std::size_t> firsts;
    std::vector<double> kept;
    if (!params.ccp_alpha) {
      training.originals = firsts = originals(data);
      const auto grow = [&] {
        return grow_tree(data, columns, rules, sample_of(data.weights), context);
      };
      kept = without_wild_targets(training, grow, context);
      if (!kept.empty()) training.weights = kept;
    }
    const TreeSample sample = sample_of(training.weights);
    tree = is_optimal
               ? search_optimal_tree(training, columns, rules, params, sample, deadline, context)
               : grow_pruned_tree(training, columns, rules, params.ccp_alpha, sample, context);
  });
  return tree;
}

}  // namespace hingewood::tree
