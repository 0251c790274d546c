#include "data/sparse_rows.hpp"

#include <algorithm>

namespace hingewood::data {
namespace {

template <class Value>
Matrix stack_as(std::span<const Matrix> parts) {
  const bool is_sparse = std::ranges::any_of(parts, &Matrix::is_sparse);
  SparseRows<Value> all;
  for (const Matrix& part : parts) {
    for (std::size_t row = 0; row < part.rows(); ++row) {
      part.for_each_stored(row, [&](std::size_t column, Value value) {
        is_sparse ? all.add(column, value) : all.values.push_back(value);
      });
      all.end_row();
    }
  }
  return std::move(all).finish(parts.front().columns(), is_sparse);
}

}  // namespace

Matrix stack(std::span<const Matrix> parts) {
  return std::ranges::any_of(parts, &Matrix::is_double) ? stack_as<double>(parts)
                                                        : stack_as<float>(parts);
}

}  // namespace hingewood::data
