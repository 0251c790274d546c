#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hingewood/model.hpp"

namespace hingewood::model {

/// The table's own name for a column: "column5" for "5". Empty stays empty.
std::string own_name(const Table& table, std::string_view name);

/// With each column under the table's own name. Throws for a name that the table lacks, and for
/// choices that contradict each other.
TrainOptions with_own_names(const Table& table, std::string_view target, TrainOptions options);

/// The columns that are not features, and those that the user has called features.
struct ColumnRoles {
  std::vector<std::string> unused;
  std::vector<std::string> categorical;
  std::vector<std::string>
      kept_columns;  ///< Those to use, the categorical ones, and those of text.
};

/// `options` comes from `with_own_names`.
ColumnRoles column_roles(const Table& table, std::string_view target, const TrainOptions& options);

}  // namespace hingewood::model
