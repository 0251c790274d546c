#include "tree/tree_parameters.hpp"

#include "tree/tree_domains.hpp"

namespace hingewood {
namespace {

std::vector<Parameter<TreeParams>> declare() {
  using domain::Amounts;
  using domain::at_least;
  using domain::Whole;
  using Limit = domain::OrWord<std::int64_t, Whole>;
  using Own = TreeParams;
  return {
      {"criterion", &Own::criterion, domain::Criteria{},
       "Impurity; auto is entropy in a tree, gini in a forest, and squared_error for regression"},
      {"splitter", &Own::splitter, domain::Choice<Splitter>{{"best", "random"}},
       "Whether a column offers its best split or a random one"},
      {"max_depth", &Own::max_depth, Limit{{1}, "none"}, "Most splits from the root to a leaf"},
      {"min_samples_split", &Own::min_samples_split, Amounts{.least_count = 2},
       "Fewest rows that a node needs to be split"},
      {"min_samples_leaf", &Own::min_samples_leaf, Amounts{.shares = Amounts::Shares::below_one},
       "Fewest rows in a leaf"},
      {"min_weight_fraction_leaf", &Own::min_weight_fraction_leaf, domain::UpToHalf{},
       "Least share of all weight in a leaf"},
      {"max_features", &Own::max_features, Amounts{.none = Amount::Rule::all},
       "Columns tried for each split; auto is sqrt in a forest that classifies, and else all"},
      {"max_leaf_nodes", &Own::max_leaf_nodes, Limit{{2}, "none"},
       "Most leaves; the best splits are made first"},
      {"min_impurity_decrease", &Own::min_impurity_decrease, at_least(0),
       "Least fall in impurity, times the node's share of the weight, that a split must bring"},
      {"ccp_alpha", &Own::ccp_alpha, domain::OrWord<double, domain::Real>{at_least(0), "cv"},
       "Cost of a leaf in pruning; cv chooses it by cross-validation"},
      {"monotonic_cst", &Own::monotonic_cst, domain::Directions{},
       "Whether the prediction must fall (-1) or rise (1) with each column"},
      {"categorical_split", &Own::categorical_split,
       domain::Choice<CategoricalSplit>{{"subset", "multiway"}},
       "Whether categories part into two sets, or get a branch each"},
      {"class_weight", &Own::class_weight, domain::ClassWeights{},
       "Factor on the weight of each class"},
      {"random_state", &Own::random_state, Whole{}, "Seeds every random choice"},
  };
}

}  // namespace

ParameterTable<TreeParams> parameter_table(const TreeParams& /*params*/) {
  static const std::vector<Parameter<TreeParams>> parameters = declare();
  return {"tree", parameters};
}

std::vector<UnusedParam> idle_parameters(const TreeParams& /*params*/, Task task) {
  IdleList idle;
  idle.add(task == Task::regress, {"class_weight"}, "regression");
  return idle.parameters;
}

}  // namespace hingewood
