#pragma once

#include <optional>
#include <string>
#include <vector>

namespace hingewood {

/// How much each scored row counts. A weight of 2 counts as a repeated row. By default they are in
/// the column that weighed the training rows, if there was one and the table has it.
struct Weights {
  std::optional<std::string> column = std::nullopt;  ///< With an empty name each row counts once.
  std::vector<double> values = {};                   ///< One for each row, in place of a column.
};

}  // namespace hingewood
