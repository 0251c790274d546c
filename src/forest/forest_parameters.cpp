#include "forest/forest_parameters.hpp"

#include <string>

#include "core/parameter_domains.hpp"
#include "tree/tree_parameters.hpp"

namespace hingewood {
namespace {

using Own = ForestParams;

/// A forest's `class_weight` has one more value, which another member holds.
void add_balanced_subsample(Parameter<Own>& line) {
  const std::string word = "balanced_subsample";
  line.allowed = "none, balanced, balanced_subsample, or label=weight,... (0 or more)";
  line.get = [word, get = line.get](const Own& params) -> ParamValue {
    if (!params.balance_each_sample) return get(params);
    const ClassWeight& weight = params.tree.class_weight;
    if (weight.balanced && weight.by_label.empty()) return word;
    return std::string("not balanced, yet balanced for each sample");
  };
  line.set = [word, set = line.set](Own& params, const ParamValue& value) {
    const bool each_sample = value == ParamValue(word);
    if (!set(params, each_sample ? ParamValue(std::string("balanced")) : value)) return false;
    params.balance_each_sample = each_sample;
    return true;
  };
}

std::vector<Parameter<Own>> declare() {
  using domain::Amounts;
  using domain::Switch;
  constexpr std::int64_t most_trees = std::int64_t{1} << 24;
  std::vector<Parameter<Own>> lines = {
      {"n_estimators", &Own::n_estimators, domain::Whole{1, most_trees}, "Number of trees"},
      {"bootstrap", &Own::bootstrap, Switch{}, "Give each tree rows drawn with replacement"},
      {"max_samples", &Own::max_samples,
       Amounts{.shares = Amounts::Shares::unbounded, .none = Amount::Rule::automatic},
       "Rows drawn for each tree"},
      {"max_features_per_tree", &Own::max_features_per_tree,
       Amounts{.none = Amount::Rule::automatic}, "Columns drawn once for each tree"},
      {"bootstrap_features", &Own::bootstrap_features, Switch{},
       "Draw a tree's columns with replacement"},
      {"voting", &Own::voting, domain::Choice<Voting>{{"soft", "hard"}},
       "Whether to average the trees' probabilities, or count their votes"},
      {"oob_score", &Own::oob_score, domain::OrWord<bool, Switch>{{}, "auto"},
       "Score each row by the trees that did not draw it; auto follows bootstrap"},
      {"oob_importances", &Own::oob_importances, Switch{},
       "Measure how far the out-of-bag score falls when each column is shuffled"},
      {"contamination", &Own::contamination,
       domain::OrWord<double, domain::Real>{{.low = 0, .high = 0.5}, "auto"},
       "Share of the training rows to flag as outliers; auto flags an anomaly score above 0.5"},
      {"quantiles", &Own::quantiles, Switch{},
       "Keep the training targets in the model, to predict quantiles"},
  };
  const auto inherited = parameter_table(TreeParams{}).parameters;
  lines.reserve(lines.size() + inherited.size());
  for (const Parameter<TreeParams>& line : inherited) {
    if (line.name == "search") break;  // From there on they are for a single tree.
    lines.emplace_back(line, &Own::tree);
    if (line.name == "class_weight") add_balanced_subsample(lines.back());
  }
  return lines;
}

}  // namespace

ParameterTable<ForestParams> parameter_table(const ForestParams& /*params*/) {
  static const std::vector<Parameter<ForestParams>> parameters = declare();
  return {"forest", parameters};
}

std::vector<UnusedParam> unused_parameters(const ForestParams& /*params*/, Task task) {
  UnusedList unused;
  unused.add(task == Task::regress, {"class_weight", "voting"}, "regression");
  unused.add(task == Task::classify, {"quantiles"}, "classification");
  const bool isolates = task == Task::outliers;
  unused.add(!isolates && task != Task::automatic, {"contamination"}, "a forest with a target");
  unused.add(isolates,
             {"voting", "oob_score", "oob_importances", "criterion", "splitter",
              "min_samples_split", "min_samples_leaf", "min_weight_fraction_leaf", "max_features",
              "max_leaf_nodes", "min_impurity_decrease", "ccp_alpha", "monotonic_cst",
              "categorical_split", "class_weight", "conformal", "quantiles"},
             "an isolation forest");
  return unused.parameters;
}

KindTraits kind_traits(const ForestParams& params, Task task) {
  KindTraits traits = kind_traits(params.tree, task);
  traits.search_axes = {"max_features", "min_samples_leaf"};
  traits.complexity.push_back(static_cast<double>(params.n_estimators));
  traits.to_richer = "lower min_samples_leaf or raise max_features";
  traits.has_out_of_bag_scores = params.bootstrap;
  traits.interpolates = true;
  traits.has_few_scores = false;
  return traits;
}

}  // namespace hingewood
