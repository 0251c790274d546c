#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hingewood/model.hpp"

namespace hingewood {

/// A target after the first. Its classes or values are as in `Examples`.
struct FurtherTarget {
  std::string name;
  Classes classes = {};
  std::vector<double> values = {};
  Notation notation = {};
};

/// What to learn from, with the target read and the columns chosen.
struct Examples {
  Table features;
  Task task = Task::classify;        ///< Never `automatic`.
  Classes classes = {};              ///< To classify. Every row has one.
  std::vector<double> values = {};   ///< To regress. Every row has one.
  std::vector<double> weights = {};  ///< Empty, or one for each row. A row with no target has none.
  std::vector<std::string> categorical = {};  ///< Numeric columns to treat as categories.
  /// Columns that need no warning for looking like identifiers.
  std::vector<std::string> kept_columns = {};

  /// These go to the model's `Schema`.
  std::string target = {};
  Notation target_notation = {};
  std::vector<std::string> table_columns = {};
  std::string positive = {};                     ///< As in `TrainOptions`.
  std::string weight_column = {};                ///< Where `weights` came from, or empty.
  std::vector<FurtherTarget> more_targets = {};  ///< For a tree or a forest.
  RuleOptions rule = {};
  std::string group = {};  ///< As in `TrainOptions`. The model only notes these two.
  std::string time = {};
  std::vector<std::string> text = {};  ///< Columns to take as words.
  bool has_log_target = false;         ///< `values` are still in the target's own unit.
};

/// What `train` learns from with these arguments. It warns of the rows and columns left out.
Examples examples_of(const Table& table, std::string_view target, const Params& params = {},
                     const TrainOptions& options = {}, const Context& context = {});

Model train(const Examples& examples, const Params& params = {}, const Context& context = {});

/// `warm_start` is null, or as in `FitOptions`.
Model train(const Examples& examples, const Params& params, const Model* warm_start,
            const Context& context);

}  // namespace hingewood
