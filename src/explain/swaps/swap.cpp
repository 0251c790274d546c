#include "explain/swaps/swap.hpp"

#include <algorithm>
#include <cmath>

namespace hingewood::explaining {

Swap::Swap(const Matrix& rows, std::size_t begin, std::size_t end, RowList donors)
    : begin_(begin), end_(end), donors_(donors) {
  const auto add = [&](std::size_t column, double value) {
    if (value != 0) cells_.push_back({column, value});
  };
  rows.visit([&]<class View>(const View& view) {
    for (std::size_t row = 0; row < view.rows; ++row) {
      if constexpr (View::sparse) {
        const auto* last = view.indices + view.row_starts[row + 1];
        const auto* index = std::partition_point(view.indices + view.row_starts[row], last,
                                                 [&](std::size_t own) { return own < begin; });
        for (; index != last && static_cast<std::size_t>(*index) < end; ++index)
          add(*index, view.values[index - view.indices]);
      } else {
        for (std::size_t column = begin; column < end; ++column)
          add(column, view.row(row)[static_cast<std::ptrdiff_t>(column) * view.column_stride]);
      }
      starts_.push_back(cells_.size());
    }
  });
}

std::vector<std::size_t> Swap::changed_rows() const {
  const auto same = [](const Cell& one, const Cell& other) {
    return one.column == other.column &&
           (one.value == other.value || (std::isnan(one.value) && std::isnan(other.value)));
  };
  std::vector<std::size_t> rows = first_rows(donors_.size());
  std::erase_if(rows,
                [&](std::size_t row) { return std::ranges::equal(own(row), given(row), same); });
  return rows;
}

}  // namespace hingewood::explaining
