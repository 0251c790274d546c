#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "hingewood/table.hpp"

namespace hingewood::data {

/// A column that says which row this is rather than what it is like, or that says nothing.
struct UnusableColumn {
  std::size_t position = 0;
  std::string reason;  ///< Completes "it is".
};

/// In the table's order, and none if nothing else would be left to learn from. Columns named in
/// `kept_columns` are never listed. `one_hot` is for a model that gives each category a column.
std::vector<UnusableColumn> unusable_columns(const Table& features,
                                             std::span<const std::string> kept_columns,
                                             bool one_hot);

}  // namespace hingewood::data
