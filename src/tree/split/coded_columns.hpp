#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "core/buffer.hpp"
#include "hingewood/context.hpp"
#include "tree/split/code_sorter.hpp"
#include "tree/tree_data.hpp"

namespace hingewood::tree {

/// A training row's number. Half-width, because growing a tree is mostly moving these.
using Row = std::uint32_t;

/// The cells of a sparse column that are not zero, by rising row.
struct SparseCodes {
  std::vector<Row> rows;
  std::vector<Code> codes;
  Code zero = 0;
};

/// The cells of all `SparseCodes`, row after row. It is empty if no column has any.
struct SparseRowCodes {
  struct Cell {
    std::uint32_t column;
    Code code;
  };
  std::vector<std::size_t> starts;
  std::vector<Cell> cells;
  std::vector<std::uint32_t> other_columns;
};

/// A column whose cells are replaced by their ranks, in the narrowest integer that holds them.
/// Comparing ranks is comparing the original doubles, so nothing is lost.
struct CodedColumn {
  std::vector<double> values;  ///< Distinct and rising. A missing cell has the next code.
  bool has_missing = false;
  bool is_categorical = false;
  std::optional<std::uint16_t> indicator;  ///< Its number in `Indicators`.
  std::variant<const std::uint8_t*, Buffer<std::uint16_t>, Buffer<Code>, SparseCodes> cells;

  [[nodiscard]] Code missing_code() const { return static_cast<Code>(values.size()); }
};

/// Columns of two numbers, such as one-hot ones. One is active in a row with the rarer number.
struct Indicators {
  static constexpr std::size_t most = 4096;
  static constexpr std::size_t most_of_any_kind = 256;

  std::size_t count = 0;
  std::size_t spare = 0;              ///< Further ones, which only pad the rows' lists.
  std::vector<std::uint16_t> active;  ///< Row after row.
  std::vector<std::size_t> starts;
};

/// The training rows, coded once for all trees.
class CodedColumns {
 public:
  /// Uses the caller's threads. Throws if there are too many rows or columns.
  CodedColumns(const TreeData& data, const Context& context);

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t size() const { return columns_.size(); }
  const CodedColumn& operator[](std::size_t column) const { return columns_[column]; }

  /// None for regression.
  [[nodiscard]] const Indicators& indicators() const { return indicators_; }

  [[nodiscard]] const SparseRowCodes& sparse_rows() const { return sparse_rows_; }

  /// Wide columns of bytes are also kept row by row, where a small node finds all its cells in a
  /// few cache lines. This is the column's first cell there, a row being `size()` long; or null.
  [[nodiscard]] const std::uint8_t* by_rows(std::size_t column) const {
    return bytes_by_row_.size() == 0 ? nullptr : bytes_by_row_.data() + column;
  }

 private:
  void code_dense(const Matrix& matrix, const Context& context);
  void code_sparse(const Matrix& matrix, const Context& context);
  void store(std::size_t column, std::span<const Code> codes);
  void keep_by_rows();
  void list_indicators();
  void list_sparse_rows();

  std::size_t rows_;
  std::vector<CodedColumn> columns_;
  Indicators indicators_;
  SparseRowCodes sparse_rows_;
  Buffer<std::uint8_t> bytes_;
  Buffer<std::uint8_t> bytes_by_row_;
};

}  // namespace hingewood::tree
