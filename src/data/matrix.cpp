#include "hingewood/matrix.hpp"

#include <algorithm>
#include <tuple>
#include <type_traits>

#include "core/buffer.hpp"
#include "core/fail.hpp"
#include "data/rows_per_block.hpp"

namespace hingewood {
namespace {

template <class Value>
void check(const DenseView<Value>& view) {
  if (view.values == nullptr && view.rows != 0 && view.columns != 0) {
    fail("a {} x {} matrix has no values; pass a pointer to them", view.rows, view.columns);
  }
}

template <class Value, class Index>
void check(const SparseView<Value, Index>& view) {
  if (view.rows == 0) return;
  if (view.row_starts == nullptr) fail("a sparse matrix has no row offsets; pass rows + 1 of them");
  if (view.row_starts[0] < 0 || !std::is_sorted(view.row_starts, view.row_starts + view.rows + 1)) {
    fail("the row offsets of a sparse matrix fall or are negative; rebuild the matrix");
  }
  if (view.row_starts[view.rows] == view.row_starts[0]) return;
  if (view.values == nullptr || view.indices == nullptr) {
    fail("a sparse matrix has no values or no indices; pass pointers to both");
  }
  for (std::size_t row = 0; row < view.rows; ++row) {
    Index previous = -1;
    for (Index cell = view.row_starts[row]; cell < view.row_starts[row + 1]; ++cell) {
      const Index index = view.indices[cell];
      if (index <= previous || std::cmp_greater_equal(index, view.columns)) {
        fail(
            "row {} of a sparse matrix has column index {}; a row's indices must rise and lie "
            "from 0 up to {}, so sort them and sum duplicates",
            row, index, view.columns);
      }
      previous = index;
    }
  }
}

template <class Value>
Matrix take_rows(const DenseView<Value>& view, std::span<const std::size_t> rows) {
  const auto values = std::make_shared<Buffer<Value>>(rows.size() * view.columns);
  parallel_blocks(rows.size(), data::rows_per_block(view), [&](std::size_t begin, std::size_t end) {
    for (std::size_t place = begin; place < end; ++place) {
      Value* out = values->data() + (place * view.columns);
      view.for_each_stored(rows[place],
                           [out](std::size_t column, Value value) { out[column] = value; });
    }
  });
  return Matrix(DenseView<Value>{values->data(), rows.size(), view.columns}, values);
}

template <class Value, class Index>
Matrix take_rows(const SparseView<Value, Index>& view, std::span<const std::size_t> rows) {
  std::vector<std::int64_t> row_starts = {0};
  row_starts.reserve(rows.size() + 1);
  for (const std::size_t row : rows) {
    row_starts.push_back(row_starts.back() + (view.row_starts[row + 1] - view.row_starts[row]));
  }
  std::vector<Value> values;
  std::vector<std::int64_t> indices;
  values.reserve(static_cast<std::size_t>(row_starts.back()));
  indices.reserve(values.capacity());
  for (const std::size_t row : rows) {
    const Index begin = view.row_starts[row];
    const Index end = view.row_starts[row + 1];
    values.insert(values.end(), view.values + begin, view.values + end);
    indices.insert(indices.end(), view.indices + begin, view.indices + end);
  }
  return Matrix::sparse(std::move(values), std::move(indices), std::move(row_starts), view.columns);
}

}  // namespace

Matrix::Matrix(View view, std::shared_ptr<const void> owner)
    : view_(view), owner_(std::move(owner)) {
  visit([](const auto& typed) { check(typed); });
}

template <class Value>
Matrix Matrix::dense(std::vector<Value> values, std::size_t rows, std::size_t columns) {
  const bool fits = columns == 0 ? values.empty()
                                 : values.size() % columns == 0 && values.size() / columns == rows;
  if (!fits) {
    fail("{} values do not fill a {} x {} matrix; give one for each cell", values.size(), rows,
         columns);
  }
  const auto owner = std::make_shared<const std::vector<Value>>(std::move(values));
  return Matrix(DenseView<Value>{owner->data(), rows, columns}, owner);
}

template <class Value>
Matrix Matrix::sparse(std::vector<Value> values, std::vector<std::int64_t> indices,
                      std::vector<std::int64_t> row_starts, std::size_t columns) {
  if (row_starts.empty() || indices.size() != values.size() ||
      std::cmp_not_equal(row_starts.back(), values.size())) {
    fail(
        "a sparse matrix has {} values and {} indices; give an index for each value, and row "
        "offsets that end at their count",
        values.size(), indices.size());
  }
  using Arrays =
      std::tuple<std::vector<Value>, std::vector<std::int64_t>, std::vector<std::int64_t>>;
  const auto owner =
      std::make_shared<const Arrays>(std::move(values), std::move(indices), std::move(row_starts));
  const auto& [cells, positions, starts] = *owner;
  return Matrix(SparseView<Value, std::int64_t>{cells.data(), positions.data(), starts.data(),
                                                starts.size() - 1, columns},
                owner);
}

std::size_t Matrix::rows() const {
  return visit([](const auto& view) { return view.rows; });
}

std::size_t Matrix::columns() const {
  return visit([](const auto& view) { return view.columns; });
}

bool Matrix::is_sparse() const {
  return visit([]<class Typed>(const Typed&) { return Typed::sparse; });
}

bool Matrix::is_double() const {
  return visit(
      []<class Typed>(const Typed&) { return std::is_same_v<typename Typed::Value, double>; });
}

std::size_t Matrix::stored_count() const {
  return visit([]<class Typed>(const Typed& view) -> std::size_t {
    if constexpr (Typed::sparse) {
      if (view.rows == 0) return 0;
      return static_cast<std::size_t>(view.row_starts[view.rows] - view.row_starts[0]);
    } else {
      return view.rows * view.columns;
    }
  });
}

void Matrix::read_row(std::size_t row, std::span<double> out) const {
  if (is_sparse()) std::ranges::fill(out, 0.0);
  for_each_stored(row, [out](std::size_t column, auto value) { out[column] = value; });
}

Matrix Matrix::slice(std::size_t begin, std::size_t end) const {
  if (begin > end || end > rows()) {
    fail("rows {} up to {} are not within a matrix of {} rows", begin, end, rows());
  }
  Matrix part = *this;
  std::visit(
      [&]<class Typed>(Typed& view) {
        if constexpr (Typed::sparse) {
          view.row_starts += begin;
        } else if (begin < end) {
          view.values = view.row(begin);
        }
        view.rows = end - begin;
      },
      part.view_);
  return part;
}

Matrix Matrix::take(std::span<const std::size_t> rows) const {
  const std::size_t count = this->rows();
  for (const std::size_t row : rows) {
    if (row >= count) fail("row {} is not within a matrix of {} rows", row, count);
  }
  return visit([rows](const auto& view) { return take_rows(view, rows); });
}

template Matrix Matrix::dense(std::vector<float>, std::size_t, std::size_t);
template Matrix Matrix::dense(std::vector<double>, std::size_t, std::size_t);
template Matrix Matrix::dense(std::vector<std::uint8_t>, std::size_t, std::size_t);
template Matrix Matrix::sparse(std::vector<float>, std::vector<std::int64_t>,
                               std::vector<std::int64_t>, std::size_t);
template Matrix Matrix::sparse(std::vector<double>, std::vector<std::int64_t>,
                               std::vector<std::int64_t>, std::size_t);

}  // namespace hingewood
