#pragma once

#include <algorithm>
#include <cstddef>

#include "hingewood/matrix.hpp"

namespace hingewood {

template <class Value>
double cell_at(const DenseView<Value>& view, std::size_t row, std::size_t column) {
  return view.row(row)[static_cast<std::ptrdiff_t>(column) * view.column_stride];
}

template <class Value, class Index>
double cell_at(const SparseView<Value, Index>& view, std::size_t row, std::size_t column) {
  const Index* end = view.indices + view.row_starts[row + 1];
  const auto wanted = static_cast<Index>(column);
  const Index* found = std::lower_bound(view.indices + view.row_starts[row], end, wanted);
  return found != end && *found == wanted ? view.values[found - view.indices] : 0;
}

}  // namespace hingewood
