#pragma once

#include <cstddef>
#include <span>

#include "data/input_rows.hpp"
#include "hingewood/explain.hpp"

/// Where an explanation keeps its values: for every column, or sparsely.
namespace hingewood::explaining {

/// Whether these rows are compared with the empty row, and get sparse values.
bool gets_sparse_values(const data::InputRows& input);

/// A row of zeros, with values of the same type as `rows`.
Matrix empty_row(const Matrix& rows);

/// Gives `out` zeros for every column of so many rows. Throws if they do not fit the memory.
void allocate_dense(std::size_t rows, Explanation& out);

/// The same for each column in which a row may differ from one of the `background`.
void allocate_sparse(const Matrix& rows, const Matrix& background, Explanation& out);

/// Removes the entries of sparse values that have only zeros.
void drop_empty_entries(Explanation& out);

/// One row's part of an explanation.
struct RowEntries {
  RowEntries(Explanation& whole, std::size_t row);

  [[nodiscard]] std::size_t size() const { return values.size() / outputs; }
  [[nodiscard]] std::size_t column(std::size_t entry) const {
    return columns.empty() ? entry : columns[entry];
  }

  /// The entry of a column that has one.
  [[nodiscard]] std::size_t entry(std::size_t column) const;

  std::size_t outputs;
  std::span<const std::size_t> columns;  ///< Empty unless the values are sparse.
  std::span<double> values;              ///< Entries x outputs.
  std::span<double> errors;
};

}  // namespace hingewood::explaining
