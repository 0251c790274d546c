#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "hingewood/examples.hpp"
#include "hingewood/metrics.hpp"
#include "hingewood/split.hpp"

namespace hingewood {

struct FoldOptions {
  std::size_t count = 5;
  std::uint64_t seed = 0;
  /// Empty, or a number from 0 for each row. Rows with the same number stay in one fold.
  std::vector<std::int32_t> groups = {};
  /// Empty, or a time for each row. Rows are then only scored by models of earlier rows.
  std::vector<double> times = {};
};

/// Numbers the values of a column for `FoldOptions::groups`. Throws if one is missing.
std::vector<std::int32_t> groups_of(const Table& table, std::string_view column);

/// A column of numbers or dates, for `FoldOptions::times`. Throws if a value is missing.
std::vector<double> times_of(const Table& table, std::string_view column);

/// `folds` with the groups or times of the columns that the options name.
FoldOptions folds_for(const Table& table, const TrainOptions& options, FoldOptions folds = {});

/// Deals the rows with weight to folds, each class's weight as evenly as it can. Without groups, a
/// class's only row is never held out. A seed gives the same folds on every platform.
/// With times, the rows are cut into one period more than there are folds, and each fold scores a
/// period by all the earlier ones.
/// Warns of classes smaller than the fold count. Throws if there are too few rows or groups.
std::vector<Split> make_folds(const Examples& examples, const FoldOptions& options = {},
                              const Context& context = {});

/// Holds out about `fraction` of the rows with weight: of each class, heavy and light rows alike,
/// or in whole groups, of which it leaves enough for the folds, or with times the latest. Throws as
/// `stratified_holdout` does.
Split hold_out(const Examples& examples, double fraction, const FoldOptions& options = {});

/// Whether `train` scores rows out of fold or out of bag, for a threshold or for `conformal`.
bool trains_on_folds(const Params& params, const RuleOptions& rule);

/// As the other `train`, which takes five folds that `random_state` seeds.
Model train(const Examples& examples, const Params& params, const FoldOptions& folds,
            const Model* warm_start, const Context& context);

struct CrossValidation {
  std::size_t folds = 0;
  /// Each score is the mean over the folds, with no interval. `confusion` is their sum.
  Evaluation evaluation = {};
};

/// Scores `params` on each fold, with encoding, imputation and scaling fitted on the others.
/// Throws if a fit fails.
CrossValidation cross_validate(const Examples& examples, const Params& params = {},
                               const FoldOptions& options = {}, const Context& context = {});

}  // namespace hingewood
