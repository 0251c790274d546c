#pragma once

#include <algorithm>
#include <cstddef>

#include "core/parallel.hpp"

namespace hingewood::data {

/// The rows in a block of work that is long enough to repay a thread.
constexpr std::size_t rows_per_block(std::size_t cells_per_row) {
  return std::max<std::size_t>(1, (std::size_t{1} << 17) / std::max<std::size_t>(1, cells_per_row));
}

template <class View>
std::size_t rows_per_block(const View& view)
  requires requires { View::sparse; }
{
  if constexpr (View::sparse) {
    if (view.rows == 0) return 1;
    const auto cells = static_cast<std::size_t>(view.row_starts[view.rows] - view.row_starts[0]);
    return rows_per_block(cells / view.rows);
  } else {
    return rows_per_block(view.columns);
  }
}

}  // namespace hingewood::data
