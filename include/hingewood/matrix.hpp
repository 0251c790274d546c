#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <variant>
#include <vector>

namespace hingewood {

/// Dense values in any layout. Strides count elements and may be negative or zero.
template <class Number>
struct DenseView {
  static constexpr bool sparse = false;
  using Value = Number;

  const Value* values = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::ptrdiff_t row_stride = static_cast<std::ptrdiff_t>(columns);
  std::ptrdiff_t column_stride = 1;

  [[nodiscard]] const Value* row(std::size_t index) const {
    return values + (static_cast<std::ptrdiff_t>(index) * row_stride);
  }

  /// Calls `visit(column, value)` for every cell of the row.
  template <class Visit>
  void for_each_stored(std::size_t index, Visit&& visit) const {
    const Value* cells = row(index);
    if (column_stride == 1) {  // Its own loop, so that the compiler can vectorise it.
      for (std::size_t column = 0; column < columns; ++column) visit(column, cells[column]);
      return;
    }
    for (std::size_t column = 0; column < columns; ++column) {
      visit(column, cells[static_cast<std::ptrdiff_t>(column) * column_stride]);
    }
  }
};

/// Compressed sparse rows. The indices of a row rise strictly.
template <class Number, class Index>
struct SparseView {
  static constexpr bool sparse = true;
  using Value = Number;

  const Value* values = nullptr;
  const Index* indices = nullptr;
  const Index* row_starts = nullptr;  ///< `rows + 1` offsets into `values` and `indices`.
  std::size_t rows = 0;
  std::size_t columns = 0;

  /// Calls `visit(column, value)` for every stored cell of the row.
  template <class Visit>
  void for_each_stored(std::size_t index, Visit&& visit) const {
    for (Index cell = row_starts[index]; cell < row_starts[index + 1]; ++cell) {
      visit(static_cast<std::size_t>(indices[cell]), values[cell]);
    }
  }
};

/// An immutable matrix that is cheap to copy.
///
/// Made from a view, it reads the caller's memory in place, which must outlive it. Made by `dense`
/// or `sparse`, it shares ownership of its values.
class Matrix {
 public:
  using View = std::variant<DenseView<float>, DenseView<double>, DenseView<std::uint8_t>,
                            SparseView<float, std::int32_t>, SparseView<float, std::int64_t>,
                            SparseView<double, std::int32_t>, SparseView<double, std::int64_t>>;

  Matrix() = default;

  /// `owner`, if given, is kept alive with the matrix. Throws if a sparse view is malformed.
  explicit Matrix(View view, std::shared_ptr<const void> owner = nullptr);

  /// Takes over row-major `values`: float, double or bytes.
  template <class Value>
  static Matrix dense(std::vector<Value> values, std::size_t rows, std::size_t columns);

  /// Takes over compressed sparse rows of float or double.
  template <class Value>
  static Matrix sparse(std::vector<Value> values, std::vector<std::int64_t> indices,
                       std::vector<std::int64_t> row_starts, std::size_t columns);

  /// Calls `visit` with the typed view.
  template <class Visit>
  decltype(auto) visit(Visit&& visit) const {
    return std::visit(std::forward<Visit>(visit), view_);
  }

  /// Calls `visit(column, value)` for the cells that a row stores, which may include zeros.
  template <class Visit>
  void for_each_stored(std::size_t row, Visit&& visit) const {
    std::visit([&](const auto& view) { view.for_each_stored(row, visit); }, view_);
  }

  [[nodiscard]] std::size_t rows() const;
  [[nodiscard]] std::size_t columns() const;
  [[nodiscard]] bool is_sparse() const;
  [[nodiscard]] bool is_double() const;

  /// The number of cells that take memory: all of them if dense.
  [[nodiscard]] std::size_t stored_count() const;

  /// Writes the whole row, zeros included. `out` holds `columns()` values.
  void read_row(std::size_t row, std::span<double> out) const;

  /// A view of the rows from `begin` up to `end`.
  [[nodiscard]] Matrix slice(std::size_t begin, std::size_t end) const;

  /// An owning copy of the listed rows, as dense or sparse as this matrix and of its type.
  [[nodiscard]] Matrix take(std::span<const std::size_t> rows) const;

 private:
  View view_;
  std::shared_ptr<const void> owner_;
};

}  // namespace hingewood
