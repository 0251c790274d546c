#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "hingewood/matrix.hpp"

namespace hingewood::data {

/// Builds a sparse matrix a row at a time. The columns of a row rise.
template <class Value = double>
struct SparseRows {
  std::vector<Value> values = {};
  std::vector<std::int64_t> indices = {};
  std::vector<std::int64_t> starts = {0};

  void add(std::size_t column, Value value) {
    values.push_back(value);
    indices.push_back(static_cast<std::int64_t>(column));
  }
  void end_row() { starts.push_back(std::ssize(values)); }

  /// A dense matrix needs every cell to have been added.
  Matrix finish(std::size_t columns, bool is_sparse = true) && {
    if (!is_sparse) return Matrix::dense(std::move(values), starts.size() - 1, columns);
    return Matrix::sparse(std::move(values), std::move(indices), std::move(starts), columns);
  }
};

/// The rows of one matrix after another, as wide as the first: sparse or double if any is.
Matrix stack(std::span<const Matrix> parts);

}  // namespace hingewood::data
