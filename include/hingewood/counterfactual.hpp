#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "hingewood/model.hpp"

namespace hingewood {

struct CounterfactualOptions {
  std::string to = {};                  ///< The label to reach. By default any other will do.
  std::vector<std::string> fixed = {};  ///< Columns that must keep their values.
};

struct Change {
  std::size_t column = 0;  ///< Among the model's.
  std::string name;
  std::string from;  ///< As a file would spell it, and empty if it is missing.
  std::string to;
  double value = 0;  ///< `to` as a number, or as an index into the feature's categories.
};

struct Counterfactual {
  std::string from;     ///< The row's label.
  std::string to = {};  ///< What `Model::predict` gives with the changes, if there are any.
  std::vector<Change> changes = {};  ///< Empty if none was found.
  /// Whether no smaller change exists or, without changes, none at all.
  bool is_exact = false;
  std::string method = {};  ///< In words.
};

/// The least change to the one `row` that gives another label (Wachter, Mittelstadt and Russell,
/// 2017): in the fewest columns, and then by the least distance. docs/what-ifs.md has the rules.
/// Throws `ParameterError` for a regressor, and for a model that kept no ranges of its columns.
Counterfactual counterfactual(const Model& model, const Table& row,
                              const CounterfactualOptions& options = {},
                              const Context& context = {});

}  // namespace hingewood
