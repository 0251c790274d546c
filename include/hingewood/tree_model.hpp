#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hingewood/model.hpp"

/// What a tree or a forest offers beyond predictions. Each function throws `ParameterError` for
/// another kind of model.
namespace hingewood {

/// The share of rows misclassified, or the RMSE, by the first `trees` that left each row out.
struct OutOfBagStep {
  std::size_t trees = 0;
  double error = 0;
};

/// What a forest learnt by judging each row with the trees whose sample lacks it. Scores count the
/// rows' weights, but not `class_weight`.
struct OutOfBagResults {
  /// With `oob_score`: accuracy or R^2, or NaN if no row was ever out of bag.
  std::optional<double> score = std::nullopt;
  /// With `oob_score`: each training row's probabilities or value, row-major, and NaN for a row
  /// that was never out of bag. A model file does not keep them.
  std::vector<double> predictions = {};
  /// With `oob_importances`: how far the trees' balanced accuracy or R^2 falls when each column is
  /// shuffled.
  std::vector<double> importances = {};
  /// With `oob_score`: the error at rising counts of trees, up to all of them.
  std::vector<OutOfBagStep> curve = {};
  /// If the weights differ: how often a tree draws each training row on average, before
  /// `max_samples`. A model file does not keep them.
  std::vector<double> rates = {};
};

/// How an isolation forest (Liu, Ting and Zhou, 2008) scores a row. Its leaves hold path lengths.
struct Isolation {
  std::size_t sample_size = 0;  ///< The rows that each tree drew.
  double offset = -0.5;         ///< A row with a lower `score` is an outlier.

  /// The mean depth at which one of so many rows is set apart.
  static double usual_path(std::size_t rows);

  /// The anomaly score of a mean path length, negated as in scikit-learn.
  [[nodiscard]] double score(double path) const;
  [[nodiscard]] double decision(double path) const { return score(path) - offset; }
};

/// Empty for any other forest or tree.
std::optional<Isolation> isolation_of(const Model& model);

/// Empty for a single tree. It lives as long as any copy of the model.
const OutOfBagResults& out_of_bag_results(const Model& model);

/// Each column's share of the impurity that the splits remove.
std::vector<double> feature_importances(const Model& model);

/// The node of the leaf that each row reaches in each tree, row-major.
std::vector<std::int64_t> leaf_nodes(const Model& model, const Table& table,
                                     const Context& context = {});

/// The nodes that each row passes, as compressed sparse rows. They are numbered through all trees.
struct DecisionPaths {
  std::vector<std::int64_t> row_starts;
  std::vector<std::int64_t> nodes;
  std::vector<std::int64_t> tree_starts;  ///< The number of each root, and then of all nodes.
};

DecisionPaths decision_paths(const Model& model, const Table& table, const Context& context = {});

/// A copy of one of the trees as a model of its own. That of an isolation forest regresses paths.
Model single_tree(const Model& model, std::size_t index);

/// How often the sample of a forest's tree holds each training row. A forest that drew by weight
/// and was then saved and loaded needs the `rates` of its `OutOfBagResults`.
std::vector<std::uint32_t> tree_sample(const Model& model, std::size_t index,
                                       std::span<const double> rates = {});

/// The number of columns that `max_features` stands for.
std::size_t columns_per_split(const Model& model);

/// A single tree as text, with a line for each branch. docs/command.md describes it.
std::string rules(const Model& model);

}  // namespace hingewood
