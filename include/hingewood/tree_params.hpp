#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <vector>

#include "hingewood/common_params.hpp"

namespace hingewood {

/// `automatic` is `squared_error` for regression. For classes it is `entropy` in a single tree and
/// `gini` in a forest.
enum class Criterion : std::uint8_t {
  automatic,
  gini,
  entropy,
  squared_error,
  absolute_error,
  poisson
};

enum class Splitter : std::uint8_t { best, random };
enum class TreeSearch : std::uint8_t { greedy, optimal };
enum class CategoricalSplit : std::uint8_t { subset, multiway };
enum class Voting : std::uint8_t { soft, hard };

/// A number of rows or columns, given outright or by a rule on how many there are.
struct Amount {
  enum class Rule : std::uint8_t {
    automatic,  ///< All, except that a forest of classifiers tries `sqrt` columns for a split.
    all,
    sqrt,
    log2,
    count,
    share,
  };

  Rule rule = Rule::automatic;
  double value = 0;

  Amount() = default;
  Amount(Rule chosen) : rule(chosen) {}
  Amount(std::integral auto count) : rule(Rule::count), value(static_cast<double>(count)) {}
  Amount(double share) : rule(Rule::share), value(share) {}
};

/// A decision tree. `describe_params` gives each member's meaning and range.
struct TreeParams {
  Criterion criterion = Criterion::automatic;
  Splitter splitter = Splitter::best;
  std::optional<std::int64_t> max_depth = std::nullopt;
  Amount min_samples_split = 2;
  Amount min_samples_leaf = 1;
  double min_weight_fraction_leaf = 0;
  Amount max_features = {};
  std::optional<std::int64_t> max_leaf_nodes = std::nullopt;
  double min_impurity_decrease = 0;
  /// Without a value, cross-validation chooses it.
  std::optional<double> ccp_alpha = std::nullopt;
  /// Empty, or -1, 0 or 1 for each column.
  std::vector<std::int64_t> monotonic_cst = {};
  CategoricalSplit categorical_split = CategoricalSplit::subset;
  ClassWeight class_weight = {};
  std::int64_t random_state = 0;
  bool conformal = false;
  /// `monotonic_cst` by the columns' names, in its place. A column that is not listed gets 0.
  LabelWeights monotonic_columns = {};
  /// These three are for a single tree.
  TreeSearch search = TreeSearch::greedy;
  double time_limit = 60;
  std::optional<std::int64_t> max_cuts = std::nullopt;
};

/// A random forest, or for outliers an isolation forest. It takes its trees' `random_state`,
/// `class_weight` and `conformal` as its own.
struct ForestParams {
  std::int64_t n_estimators = 100;
  TreeParams tree = {.ccp_alpha = 0};
  /// With `class_weight` balanced: balance each tree's own sample ("balanced_subsample").
  bool balance_each_sample = false;
  bool bootstrap = true;
  Amount max_samples = {};
  Amount max_features_per_tree = {};
  bool bootstrap_features = false;
  Voting voting = Voting::soft;
  /// Without a value, it follows `bootstrap`.
  std::optional<bool> oob_score = std::nullopt;
  bool oob_importances = false;
  /// For outliers: the share of the training rows to flag. Without a value, a row is flagged if its
  /// anomaly score is above 0.5.
  std::optional<double> contamination = 0.05;
  bool quantiles = false;
};

}  // namespace hingewood
