#pragma once

#include <memory>
#include <vector>

#include "core/row_list.hpp"
#include "hingewood/context.hpp"
#include "hingewood/matrix.hpp"

namespace hingewood::linear {

/// Rows in a form that is quick to read: the caller's memory, or one compact copy.
struct RowStorage {
  /// If dense, the cells of a row are adjacent and `centre` is still to be subtracted.
  /// If sparse, it has been.
  Matrix::View view;
  std::vector<std::size_t> numbers;  ///< The rows of `view` that count.
  std::vector<double> centre;
  std::shared_ptr<const void> copy = nullptr;
};

/// With `may_shift` the centre is near each column's median. That keeps the digits of data far
/// from the origin, and makes one-hot columns sparse whether or not they were standardised.
RowStorage store_rows(const Matrix& matrix, RowList rows, bool may_shift, const Context& context);

}  // namespace hingewood::linear
