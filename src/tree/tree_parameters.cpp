#include "tree/tree_parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/parameter_domains.hpp"

namespace hingewood {
namespace domain {
namespace {

using Rule = Amount::Rule;

/// In the order of `Amount::Rule`, up to those that have a value.
Choice<Rule> named_rules() { return {{"auto", "none", "sqrt", "log2"}}; }

/// Also takes scikit-learn's other names, log_loss and friedman_mse.
struct Criteria {
  Choice<Criterion> names = {
      {"auto", "gini", "entropy", "squared_error", "absolute_error", "poisson"}};

  static std::string describe() {
    return "auto, gini, entropy (or log_loss), squared_error, absolute_error or poisson";
  }

  [[nodiscard]] ParamValue show(Criterion member) const { return names.show(member); }
  [[nodiscard]] std::optional<Criterion> read(const ParamValue& value) const {
    if (value == ParamValue(std::string("log_loss"))) return Criterion::entropy;
    if (value == ParamValue(std::string("friedman_mse"))) return Criterion::squared_error;
    return names.read(value);
  }
};

/// A list as a flag spells it: "1,0,-1".
struct Directions {
  static std::string describe() {
    return "none, column=direction,..., or -1, 0 or 1 for each column, with commas";
  }

  static ParamValue show(const std::vector<std::int64_t>& member) {
    if (member.empty()) return {};
    std::string text;
    for (const std::int64_t direction : member) text += std::to_string(direction) + ',';
    text.pop_back();
    return text;
  }

  static std::optional<std::vector<std::int64_t>> read(const ParamValue& value) {
    std::vector<std::int64_t> directions;
    if (is_none(value)) return directions;
    const auto* text = std::get_if<std::string>(&value);
    if (text == nullptr) return std::nullopt;
    for (std::size_t begin = 0; begin <= text->size();) {
      const std::size_t end = std::min(text->find(',', begin), text->size());
      const auto direction = Whole{-1, 1}.read(text->substr(begin, end - begin));
      if (!direction) return std::nullopt;
      directions.push_back(*direction);
      begin = end + 1;
    }
    return directions;
  }
};

}  // namespace

std::string Amounts::describe() const {
  const std::string_view bound = shares == Shares::below_one   ? " and below 1.0"
                                 : shares == Shares::up_to_one ? " and up to 1.0"
                                                               : "";
  return fmt::format("{}{}a count of {} or more, or a share above 0{}",
                     none == Rule::all ? "auto, sqrt, log2, " : "", none ? "none (all), " : "",
                     least_count, bound);
}

ParamValue Amounts::show(const Amount& member) const {
  if (member.rule == Rule::share) return member.value;
  if (member.rule == Rule::count) {
    if (std::abs(member.value) < 0x1p63) return static_cast<std::int64_t>(member.value);
    return member.value;
  }
  if (member.rule == Rule::all || member.rule == none) return {};
  return named_rules().show(member.rule);
}

std::optional<Amount> Amounts::read(const ParamValue& value) const {
  if (is_none(value)) return none ? std::make_optional<Amount>(*none) : std::nullopt;
  if (const auto rule = named_rules().read(value); rule && none == Rule::all) return Amount(*rule);
  if (const auto count = Whole{}.read(value)) {
    if (*count < least_count) return std::nullopt;
    Amount amount(Rule::count);
    amount.value = std::min(static_cast<double>(*count), 0x1p53);
    return amount;
  }
  const auto share = above(0).read(value);
  if (!share || (*share > 1 && shares != Shares::unbounded) ||
      (*share == 1 && shares == Shares::below_one)) {
    return std::nullopt;
  }
  return Amount(*share);
}

}  // namespace domain

namespace {

/// Directions by name have a member of their own.
Parameter<TreeParams> monotonic_parameter() {
  Parameter<TreeParams> line("monotonic_cst", &TreeParams::monotonic_cst, domain::Directions{},
                             "Whether the prediction must fall (-1) or rise (1) with each column");
  line.get = [get = line.get](const TreeParams& params) {
    if (params.monotonic_columns.empty()) return get(params);
    return params.monotonic_cst.empty() ? ParamValue(params.monotonic_columns)
                                        : std::string("both by name and by place");
  };
  line.set = [set = line.set](TreeParams& params, const ParamValue& value) {
    const LabelWeights named = domain::numbers_by_name(value).value_or(LabelWeights());
    const auto is_direction = [](const auto& entry) {
      return entry.second == 0 || std::abs(entry.second) == 1;
    };
    if (!std::ranges::all_of(named, is_direction) ||
        !set(params, named.empty() ? value : ParamValue()))
      return false;
    params.monotonic_columns = named;
    return true;
  };
  return line;
}

}  // namespace

ParameterTable<TreeParams> parameter_table(const TreeParams& /*params*/) {
  using domain::Amounts;
  using domain::at_least;
  using domain::Whole;
  using Limit = domain::OrWord<std::int64_t, Whole>;
  using Own = TreeParams;
  static const std::vector<Parameter<Own>> parameters = {
      {"criterion", &Own::criterion, domain::Criteria{},
       "Impurity; auto is entropy in a tree, gini in a forest, and squared_error for regression"},
      {"splitter", &Own::splitter, domain::Choice<Splitter>{{"best", "random"}},
       "Whether a column offers its best split or a random one"},
      {"max_depth", &Own::max_depth, Limit{{1}, "none"}, "Most splits from the root to a leaf"},
      {"min_samples_split", &Own::min_samples_split, Amounts{.least_count = 2},
       "Fewest rows that a node needs to be split"},
      {"min_samples_leaf", &Own::min_samples_leaf, Amounts{.shares = Amounts::Shares::below_one},
       "Fewest rows in a leaf"},
      {"min_weight_fraction_leaf", &Own::min_weight_fraction_leaf, domain::Real{0, true, 0.5},
       "Least share of all weight in a leaf"},
      {"max_features", &Own::max_features, Amounts{.none = Amount::Rule::all},
       "Columns tried for each split; auto is sqrt in a forest that classifies, and else all"},
      {"max_leaf_nodes", &Own::max_leaf_nodes, Limit{{2}, "none"},
       "Most leaves; the best splits are made first"},
      {"min_impurity_decrease", &Own::min_impurity_decrease, at_least(0),
       "Least fall in impurity, times the node's share of the weight, that a split must bring"},
      {"ccp_alpha", &Own::ccp_alpha, domain::OrWord<double, domain::Real>{at_least(0), "cv"},
       "Cost of a leaf; cv chooses it by cross-validation"},
      monotonic_parameter(),
      {"categorical_split", &Own::categorical_split,
       domain::Choice<CategoricalSplit>{{"subset", "multiway"}},
       "Whether categories part into two sets, or get a branch each"},
      {"class_weight", &Own::class_weight, domain::ClassWeights{},
       "Factor on the weight of each class"},
      {"random_state", &Own::random_state, Whole{}, "Seeds every random choice"},
      {"conformal", &Own::conformal, domain::Switch{}, conformal_help},
      {"search", &Own::search, domain::Choice<TreeSearch>{{"greedy", "optimal"}},
       "Whether to split node by node, or find the best whole tree of max_depth"},
      {"time_limit", &Own::time_limit, domain::Limit{},
       "Seconds after which the optimal search returns its best tree"},
      {"max_cuts", &Own::max_cuts, Limit{{0}, "none"}, "Most cuts that the optimal search tries"},
  };
  return {"tree", parameters};
}

std::vector<UnusedParam> unused_parameters(const TreeParams& params, Task task) {
  UnusedList unused;
  unused.add(task == Task::regress, {"class_weight"}, "regression");
  unused.add(params.search == TreeSearch::greedy, {"time_limit", "max_cuts"}, "the greedy search");
  return unused.parameters;
}

KindTraits kind_traits(const TreeParams& params, Task /*task*/) {
  constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();
  return {.search_axes = {"ccp_alpha"},
          .complexity = {-params.ccp_alpha.value_or(0),
                         static_cast<double>(params.max_depth.value_or(unlimited)),
                         static_cast<double>(params.max_leaf_nodes.value_or(unlimited)),
                         -params.min_samples_leaf.value, -params.min_samples_split.value,
                         params.max_features.value},
          .to_simpler = "raise ccp_alpha, or try a forest",
          .to_richer = "lower ccp_alpha, or try a forest",
          .has_few_scores = true,
          // As in scikit-learn, where a fold may hold no other class.
          .fewest_classes = 1,
          .takes_several_targets = true};
}

}  // namespace hingewood
