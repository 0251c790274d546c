#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hingewood/model.hpp"

namespace hingewood {

/// What to learn from, with the target read and the columns chosen.
struct Examples {
  Table features;
  Task task = Task::classify;  ///< Never `automatic`.
  Classes classes = {};        ///< To classify. Every row has one.
  std::vector<double> values = {};   ///< To regress. Every row has one.
  std::vector<double> weights = {};  ///< Empty, or one for each row. A row with no target has none.
  std::vector<std::string> categorical = {};  ///< Numeric columns to treat as categories.

  /// These go to the model's `Schema`.
  std::string target = {};
  Notation target_notation = {};
  std::vector<std::string> table_columns = {};
};

}  // namespace hingewood
