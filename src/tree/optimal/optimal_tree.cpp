#include "tree/optimal/optimal_tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <vector>

#include "core/fail.hpp"
#include "core/progress.hpp"
#include "core/row_list.hpp"
#include "tree/fold_assignment.hpp"
#include "tree/optimal/table_search.hpp"

namespace hingewood::tree {
namespace {

constexpr std::int64_t most_depth = 20;

/// The price with the least error in five folds, and of equal ones the highest. It spends half of
/// the budget at most. The `time_limit` sets each search's cuts, so that the clock seldom decides.
double cross_validated_price(const TreeData& data, const CodedColumns& columns,
                             const GrowthRules& rules, const TreeSample& greedy, double time_limit,
                             Budget& budget, const Context& context) {
  // Of the error of a single leaf. The dearest come first, and leave their cuts to the others.
  constexpr auto shares = std::to_array({1.0, 0.1, 0.03, 0.01, 0.003, 0.0});
  GrowthRules no_splits = rules;
  no_splits.max_depth = 0;
  const double leaf_error = mean_error(grow_tree(data, columns, no_splits, greedy, context), data);
  const FoldAssignment assignment(data, data.weights, 5, greedy.random.branch(0));
  if (assignment.folds() < 2) return 0;
  const Deadline deadline(budget.deadline.seconds_left() / 2);
  const std::int64_t spared = budget.steps / 2;
  auto searches = static_cast<std::int64_t>(assignment.folds() * shares.size());
  const double seconds_each = time_limit / 2 / static_cast<double>(searches);
  const bool counts = data.class_count > 0 &&
                      std::ranges::all_of(first_rows(data.weights.size()), [&](std::size_t row) {
                        return data.weights[row] == 0 || data.sample_weight(row) == 1;
                      });
  std::array<double, shares.size()> errors = {};
  for (std::size_t fold = 0; fold < assignment.folds(); ++fold) {
    if (fold > 0 && deadline.has_passed()) break;
    std::vector<double> kept(data.weights.begin(), data.weights.end());
    std::vector<double> held(kept.size());
    for (const auto [row, part] : assignment.held_out(fold))
      kept[row] -= held[row] = part * kept[row];
    TreeData training = data;
    TreeData testing = data;
    training.weights = kept;
    testing.weights = held;
    const TableSearch search(training, columns, rules, {kept, greedy.columns, greedy.random},
                             context);
    const auto affordable = static_cast<std::int64_t>(
        std::min(seconds_each * cuts_per_second(kept.size(), search.orders(), counts), 0x1p62));
    for (std::size_t trial = 0; trial < shares.size(); ++trial, --searches) {
      const std::int64_t steps = std::min((budget.steps - spared) / searches, affordable);
      Budget own = {deadline, steps};
      const Tree tree = search.run(shares[trial] * leaf_error, own, context.quiet());
      budget.steps -= steps - own.steps;
      errors[trial] += mean_error(tree, testing) * std::reduce(held.begin(), held.end());
      if (context.on_progress) {
        context.on_progress(static_cast<double>((fold * shares.size()) + trial + 1) /
                            static_cast<double>(assignment.folds() * shares.size()));
      }
    }
  }
  const double least = std::ranges::min(errors) * (1 + 1e-9);
  return leaf_error *
         shares[std::ranges::find_if(errors, [&](double own) { return own <= least; }) -
                errors.begin()];
}

}  // namespace

void check_optimal_params(const TreeParams& params, const TreeData& data) {
  if (!params.max_depth || *params.max_depth > most_depth)
    fail<ParameterError>("the optimal search needs a max_depth of at most {}; try 3", most_depth);
  const auto refuse = [](bool applies, std::string_view what) {
    if (applies)
      fail<ParameterError>("the optimal search cannot honour {}; leave it out, or search greedily",
                           what);
  };
  const Amount::Rule tried = params.max_features.rule;
  refuse(params.criterion == Criterion::absolute_error, "the criterion absolute_error");
  refuse(params.criterion == Criterion::poisson, "the criterion poisson");
  refuse(params.splitter != Splitter::best, "the splitter random");
  refuse(
      params.min_samples_split.rule != Amount::Rule::count || params.min_samples_split.value != 2,
      "min_samples_split");
  refuse(params.min_weight_fraction_leaf > 0, "min_weight_fraction_leaf");
  refuse(tried != Amount::Rule::automatic && tried != Amount::Rule::all, "max_features");
  refuse(params.max_leaf_nodes.has_value(), "max_leaf_nodes");
  refuse(params.min_impurity_decrease > 0, "min_impurity_decrease");
  refuse(!params.monotonic_cst.empty(), "monotonic_cst");
  refuse(params.categorical_split != CategoricalSplit::subset, "the categorical_split multiway");
  if (data.target_count() > 1)
    fail<ParameterError>("the optimal search takes one target; fit a tree for each");
}

Tree search_optimal_tree(const TreeData& data, const CodedColumns& columns,
                         const GrowthRules& rules, const TreeParams& params,
                         const TreeSample& greedy, const Deadline& deadline,
                         const Context& context) {
  Budget budget = {deadline, params.max_cuts.value_or(std::numeric_limits<std::int64_t>::max())};
  const double start = params.ccp_alpha ? 0 : 0.5;
  const double alpha = params.ccp_alpha
                           ? *params.ccp_alpha
                           : cross_validated_price(data, columns, rules, greedy, params.time_limit,
                                                   budget, progress_between(context, 0, start));
  const TableSearch search(data, columns, rules, greedy, context);
  Tree tree = search.run(alpha, budget, progress_between(context, start, 1));
  if (context.on_progress) context.on_progress(1);
  const TreeProof proof = tree.proof.value_or(TreeProof());
  if (proof.is_optimal()) return tree;
  std::string_view remedy = deadline.has_passed() ? "raise time_limit, or lower max_depth"
                                                  : "raise max_cuts, or lower max_depth";
  if (!search.fits_memory())
    remedy = "it lacks the memory for so many columns and rows; give fewer";
  context.warn(
      fmt::format("the search stopped before it proved its tree optimal, with an objective "
                  "of {:.6g} and a lower bound of {:.6g}: {}",
                  proof.objective, proof.lower_bound, remedy),
      WarningKind::convergence);
  return tree;
}

}  // namespace hingewood::tree
