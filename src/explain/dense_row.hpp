#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "hingewood/matrix.hpp"

namespace hingewood::explaining {

/// One row of a matrix at a time, zeros included. A sparse row costs only what it stores.
class DenseRow {
 public:
  /// The matrix must outlive it.
  explicit DenseRow(const Matrix& matrix) : matrix_(&matrix), cells_(matrix.columns()) {}

  void read(std::size_t row) {
    if (row_ && matrix_->is_sparse())
      matrix_->for_each_stored(*row_, [&](std::size_t column, double) { cells_[column] = 0; });
    matrix_->for_each_stored(row, [&](std::size_t column, double cell) { cells_[column] = cell; });
    row_ = row;
  }

  double operator[](std::size_t column) const { return cells_[column]; }

 private:
  const Matrix* matrix_;
  std::vector<double> cells_;
  std::optional<std::size_t> row_;
};

}  // namespace hingewood::explaining
