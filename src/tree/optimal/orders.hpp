#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/row_list.hpp"
#include "hingewood/tree.hpp"
#include "tree/split/coded_columns.hpp"

namespace hingewood::tree {

/// A ranking of a column's codes. Each split that the search tries cuts one of these in two.
struct Order {
  std::size_t column = 0;
  std::vector<Code> ranks;  ///< By code.
};

struct ColumnOrders {
  std::vector<Order> orders;
  /// The columns with too many categories to try every subset.
  std::vector<std::size_t> restricted_columns;
};

/// Numbers have one order, or two with missing values, which come last and first. Few categories
/// get enough orders to cut off every subset. More are ordered by each class's share or by the mean
/// target, and as the `greedy` tree splits them. Only the `searched` columns and the `rows`,
/// which are padded, count.
ColumnOrders column_orders(const TreeData& data, const CodedColumns& columns, RowList searched,
                           std::span<const Row> rows, const Tree& greedy);

}  // namespace hingewood::tree
