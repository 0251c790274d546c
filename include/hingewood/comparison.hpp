#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "hingewood/tuning.hpp"

namespace hingewood {

struct CompareOptions {
  std::optional<Metric> metric = std::nullopt;  ///< As in `TuneOptions`.
  /// Its seed also chooses the held-out rows and seeds the models. Groups are held out whole.
  FoldOptions folds = {};
  double holdout = 0.25;  ///< The share of the rows that no tuning sees.
  /// In seconds, shared among the searches. See `TuneOptions::time_limit`.
  double time_limit = std::numeric_limits<double>::infinity();
  bool conformal = false;  ///< For `refit_winner`.
  bool blend = false;      ///< Adds a weighted mean of the others and of extra trees.
};

/// One kind of model, tuned and fitted on `Comparison::rows.training`.
struct Contender {
  std::string name;        ///< As `model_name` gives it.
  std::string error = {};  ///< Why it failed. If it is empty, the rest is filled in.
  std::optional<Model> model =
      std::nullopt;            ///< `tuning_of` gives its search, but a blend has none.
  double cross_validated = 0;  ///< Its mean score on the folds that all share.
  Score held_out = {};         ///< Its score on `Comparison::rows.held_out`.
  double seconds = 0;          ///< Searching and fitting.
  std::size_t bytes = 0;       ///< Of its file.
  bool within_noise = false;   ///< The held-out rows do not show the winner to be better.
};

struct Comparison {
  Metric metric = Metric::accuracy;
  std::size_t folds = 0;
  Split rows = {};                         ///< Row numbers of the examples, and so of their table.
  std::vector<Contender> contenders = {};  ///< linear, svm, tree, forest and any blend.
  /// The best by cross-validation, so that its held-out score had no part in the choice. A blend
  /// wins unless another is better by more than the noise.
  std::size_t winner = 0;
  /// The held-out rows do not show the winner to beat the baseline, and are not too few to tell.
  bool at_chance = false;
  Evaluation evaluation = {};             ///< Of the winner, on the held-out rows.
  std::vector<std::string> remarks = {};  ///< What to make of it, in plain sentences.
  CompareOptions options = {};
  /// An optimal tree of depth 3, for those who would read the model. It is scored on the held-out
  /// rows alone, and cannot win. It is absent if it failed, as on a table of text alone.
  std::optional<Contender> readable = std::nullopt;

  /// The winner as it was scored: it has not seen `rows.held_out`.
  [[nodiscard]] const Model& winning_model() const { return contenders.at(winner).model.value(); }
};

/// Tunes a linear SVM, an RBF SVM, a tree and a forest on the same folds, and scores each on rows
/// that were held out. A kind that fails gets a warning; it throws only if all of them do.
Comparison compare(const Examples& examples, const CompareOptions& options = {},
                   const Context& context = {});

/// The winner's parameters fitted on all the examples, with its search and its decision rule.
Model refit_winner(const Examples& examples, const Comparison& comparison,
                   const Context& context = {});

}  // namespace hingewood
