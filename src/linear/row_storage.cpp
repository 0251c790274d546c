#include "linear/row_storage.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/buffer.hpp"
#include "core/order_statistics.hpp"
#include "core/parallel.hpp"

namespace hingewood::linear {
namespace {

constexpr std::size_t block_rows = 2048;

/// From a sample. A sparse matrix would have to be copied, so only far-off columns count there.
std::vector<double> column_medians(const Matrix& matrix, RowList rows) {
  const auto sample = spread_sample(rows, std::clamp<std::size_t>(rows.size() / 4, 5, 127));
  const std::size_t size = sample.size();
  std::vector<std::size_t> filled(matrix.columns());
  for (const std::size_t row : sample) {
    matrix.for_each_stored(row,
                           [&](std::size_t column, auto value) { filled[column] += value != 0; });
  }
  const auto is_candidate = [&](std::size_t column) { return 2 * filled[column] >= size; };
  std::vector<std::size_t> starts(matrix.columns() + 1);
  for (std::size_t column = 0; column < matrix.columns(); ++column) {
    starts[column + 1] = starts[column] + (is_candidate(column) ? size : 0);
  }
  std::vector<double> cells(starts.back());
  for (std::size_t index = 0; index < size; ++index) {
    matrix.for_each_stored(sample[index], [&](std::size_t column, auto value) {
      if (is_candidate(column)) cells[starts[column] + index] = value;
    });
  }
  std::vector<double> medians(matrix.columns());
  for (std::size_t column = 0; column < matrix.columns(); ++column) {
    if (!is_candidate(column)) continue;
    double* values = cells.data() + starts[column];
    const double median = upper_median({values, size});
    const auto is_near = [&](double value) {
      return std::abs(value - median) < std::abs(median) / 4;
    };
    if (!matrix.is_sparse() || std::all_of(values, values + size, is_near))
      medians[column] = median;
  }
  return medians;
}

/// Finds the cells of a row that are off the centre.
template <class View>
class CellFinder {
 public:
  CellFinder(const View& view, const std::vector<double>& centre) : view_(view), centre_(centre) {
    for (std::size_t column = 0; column < centre.size(); ++column) {
      if (centre[column] != 0) shifted_.push_back(column);
      typed_centre_.push_back(static_cast<View::Value>(centre[column]));
    }
  }

  /// Calls `visit(column, value - centre)` in order, for at least the cells where that is not zero.
  template <class Visit>
  void for_each(std::size_t row, const Visit& visit) const {
    auto next = shifted_.begin();
    view_.for_each_stored(row, [&](std::size_t column, auto value) {
      if constexpr (View::sparse) {
        for (; next != shifted_.end() && *next <= column; ++next) {
          if (*next < column) visit(*next, -centre_[*next]);
        }
      }
      visit(column, value - centre_[column]);
    });
    if constexpr (View::sparse) {
      for (; next != shifted_.end(); ++next) visit(*next, -centre_[*next]);
    }
  }

  [[nodiscard]] std::size_t count(std::size_t row) const {
    // The narrow counter vectorises better.
    return view_.columns <= std::numeric_limits<std::uint32_t>::max() ? count_as<std::uint32_t>(row)
                                                                      : count_as<std::size_t>(row);
  }

  template <class Count>
  [[nodiscard]] Count count_as(std::size_t row) const {
    Count found = 0;
    if constexpr (View::sparse) {
      for_each(row, [&](std::size_t, double value) { found += value != 0; });
    } else {
      const auto* centre = typed_centre_.data();
      view_.for_each_stored(
          row, [&](std::size_t column, auto value) { found += value != centre[column]; });
    }
    return found;
  }

  [[nodiscard]] bool floats_are_exact(RowList rows) const {
    bool exact = true;
    for (std::size_t place = 0; exact && place < rows.size(); ++place) {
      for_each(rows[place],
               [&](std::size_t, double value) { exact &= static_cast<float>(value) == value; });
    }
    return exact;
  }

 private:
  const View& view_;
  const std::vector<double>& centre_;
  std::vector<typename View::Value> typed_centre_;
  std::vector<std::size_t> shifted_;
};

template <class Value, class Index, class View>
void copy_sparse(const CellFinder<View>& finder, RowStorage& storage, const Context& context) {
  struct Arrays {
    Buffer<Value> values;
    Buffer<Index> indices;
    std::vector<Index> starts;
  };
  const RowList rows = storage.numbers;
  const auto arrays = std::make_shared<Arrays>();
  auto& starts = arrays->starts;
  starts.resize(rows.size() + 1);
  parallel_blocks(rows.size(), block_rows, [&](std::size_t begin, std::size_t end) {
    context.throw_if_cancelled();
    for (std::size_t place = begin; place < end; ++place)
      starts[place + 1] = finder.count(rows[place]);
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  arrays->values.reset(starts.back());
  arrays->indices.reset(starts.back());
  parallel_blocks(rows.size(), block_rows, [&](std::size_t begin, std::size_t end) {
    context.throw_if_cancelled();
    // Every cell is written and only those off the centre are kept, which needs no branch.
    Buffer<Value> values(storage.centre.size() + 1);
    Buffer<Index> indices(values.size());
    for (std::size_t place = begin; place < end; ++place) {
      std::size_t kept = 0;
      finder.for_each(rows[place], [&](std::size_t column, double value) {
        values[kept] = static_cast<Value>(value);
        indices[kept] = static_cast<Index>(column);
        kept += std::abs(value) > 0;
      });
      std::copy_n(values.data(), kept, arrays->values.data() + starts[place]);
      std::copy_n(indices.data(), kept, arrays->indices.data() + starts[place]);
    }
  });
  storage.view = SparseView<Value, Index>{arrays->values.data(), arrays->indices.data(),
                                          starts.data(), rows.size(), storage.centre.size()};
  storage.numbers = first_rows(rows.size());
  storage.copy = arrays;
}

template <class Value>
void copy_dense(const DenseView<Value>& view, RowStorage& storage, const Context& context) {
  const RowList rows = storage.numbers;
  const auto cells = std::make_shared<Buffer<Value>>(rows.size() * view.columns);
  parallel_blocks(rows.size(), block_rows, [&](std::size_t begin, std::size_t end) {
    context.throw_if_cancelled();
    for (std::size_t place = begin; place < end; ++place) {
      Value* out = cells->data() + (place * view.columns);
      view.for_each_stored(rows[place],
                           [&](std::size_t column, Value value) { out[column] = value; });
    }
  });
  storage.view = DenseView<Value>{cells->data(), rows.size(), view.columns};
  storage.numbers = first_rows(rows.size());
  storage.copy = cells;
}

template <class Value>
void arrange(const DenseView<Value>& view, RowStorage& storage, const Context& context) {
  const CellFinder finder(view, storage.centre);
  const auto sample = spread_sample(storage.numbers, 256);
  std::size_t found = 0;
  for (const std::size_t row : sample) found += finder.count(row);
  // A sparse cell takes twelve bytes, and the copy must be smaller than the input.
  const bool pays =
      found * 13 < sample.size() * view.columns * std::min(sizeof(Value), sizeof(float));
  if (!pays) {
    if (view.column_stride != 1) copy_dense(view, storage, context);
  } else if (storage.numbers.size() * view.columns <= std::numeric_limits<std::int32_t>::max()) {
    copy_sparse<double, std::int32_t>(finder, storage, context);
  } else {
    copy_sparse<double, std::int64_t>(finder, storage, context);
  }
}

template <class Value, class Index>
void arrange(const SparseView<Value, Index>& view, RowStorage& storage, const Context& context) {
  const std::size_t shifted =
      std::ranges::count_if(storage.centre, [](double value) { return value != 0; });
  if (shifted == 0) return;
  const CellFinder finder(view, storage.centre);
  const std::size_t most = view.row_starts[view.rows] + (shifted * storage.numbers.size());
  if (std::max(most, view.columns) > std::numeric_limits<std::int32_t>::max()) {
    copy_sparse<double, std::int64_t>(finder, storage, context);
  } else if (finder.floats_are_exact(storage.numbers)) {
    copy_sparse<float, std::int32_t>(finder, storage, context);
  } else {
    copy_sparse<double, std::int32_t>(finder, storage, context);
  }
}

}  // namespace

RowStorage store_rows(const Matrix& matrix, RowList rows, bool may_shift, const Context& context) {
  return matrix.visit([&](const auto& view) {
    RowStorage storage = {
        .view = view,
        .numbers = {rows.begin(), rows.end()},
        .centre = may_shift ? column_medians(matrix, rows) : std::vector<double>(view.columns)};
    arrange(view, storage, context);
    return storage;
  });
}

}  // namespace hingewood::linear
