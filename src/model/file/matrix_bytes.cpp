#include "model/file/sections.hpp"

#include <limits>
#include <type_traits>
#include <utility>

#include "data/finite.hpp"

namespace hingewood::model {
namespace {

bool indices_are_narrow(std::size_t columns) {
  return columns <= std::numeric_limits<std::uint32_t>::max();
}

template <class Value>
void write_cells(ByteWriter& out, const DenseView<Value>& view) {
  out.number(view.rows * view.columns);
  std::vector<Value> cells(view.rows == 0 ? 0 : view.columns);
  for (std::size_t row = 0; row < view.rows; ++row) {
    view.for_each_stored(row, [&](std::size_t column, Value value) { cells[column] = value; });
    out.raw({reinterpret_cast<const char*>(cells.data()), cells.size() * sizeof(Value)});
  }
}

template <class Value, class Index>
void write_cells(ByteWriter& out, const SparseView<Value, Index>& view) {
  std::vector<std::int64_t> row_starts = {0};
  for (std::size_t row = 1; row <= view.rows; ++row) {
    row_starts.push_back(view.row_starts[row] - view.row_starts[0]);
  }
  const auto count = static_cast<std::size_t>(row_starts.back());
  const Index first = count == 0 ? 0 : view.row_starts[0];
  out.array<Value>({view.values + first, count});
  out.array<std::int64_t>(row_starts);
  out.number(count);
  for (const Index index : std::span(view.indices + first, count)) {
    if (indices_are_narrow(view.columns)) {
      out.number(static_cast<std::uint32_t>(index));
    } else {
      out.number(static_cast<std::int64_t>(index));
    }
  }
}

std::vector<std::int64_t> read_indices(ByteReader& in, std::size_t columns) {
  if (!indices_are_narrow(columns)) return in.array<std::int64_t>();
  const auto narrow = in.array<std::uint32_t>();
  return {narrow.begin(), narrow.end()};
}

template <class Value>
Matrix read_cells(ByteReader& in, bool sparse, std::size_t rows, std::size_t columns) {
  std::vector<Value> values = in.array<Value>();
  auto row_starts = sparse ? in.array<std::int64_t>() : std::vector<std::int64_t>();
  auto indices = sparse ? read_indices(in, columns) : std::vector<std::int64_t>();
  try {
    if (!sparse) return Matrix::dense(std::move(values), rows, columns);
    if constexpr (std::is_floating_point_v<Value>) {
      return Matrix::sparse(std::move(values), std::move(indices), std::move(row_starts), columns);
    }
  } catch (const Error&) {
    in.require(false, "the sizes or indices of a matrix disagree");
  }
  return {};
}

}  // namespace

void write_matrix(ByteWriter& out, const Matrix& matrix) {
  matrix.visit([&]<class View>(const View& view) {
    out.number<std::uint8_t>(View::sparse);
    out.number<std::uint8_t>(sizeof(typename View::Value));
    out.number(view.rows);
    out.number(view.columns);
    write_cells(out, view);
  });
}

Matrix read_matrix(ByteReader& in) {
  const bool sparse = in.flag();
  const auto value_size = in.number<std::uint8_t>();
  const auto rows = in.number<std::size_t>();
  const auto columns = in.number<std::size_t>();
  Matrix matrix;
  if (value_size == 1) matrix = read_cells<std::uint8_t>(in, sparse, rows, columns);
  if (value_size == sizeof(float)) matrix = read_cells<float>(in, sparse, rows, columns);
  if (value_size == sizeof(double)) matrix = read_cells<double>(in, sparse, rows, columns);
  in.require(columns > 0 && matrix.columns() == columns && matrix.rows() == rows,
             "a matrix has the wrong type or size");
  in.require(
      matrix.visit([](const auto& view) { return data::rows_are_finite(view, 0, view.rows); }),
      "a number is not finite");
  return matrix;
}

}  // namespace hingewood::model
