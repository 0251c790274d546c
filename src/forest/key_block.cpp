#include "forest/key_block.hpp"

#include <algorithm>
#include <cmath>

#include "tree/cell_at.hpp"

namespace hingewood::forest {
namespace {

using simd::Key;

/// Whatever is not a code takes the route of missing values.
Key listed_key(double cell) {
  if (std::isnan(cell) || cell < 0 || cell >= simd::missing_key) return simd::missing_key;
  const auto code = static_cast<Key>(cell);
  return code == cell ? code : simd::missing_key;
}

Key masked_key(double cell) { return std::min(listed_key(cell), Slots::last_mask_code); }

}  // namespace

KeyBlock::KeyBlock(const Slots& slots, const Matrix& matrix, std::size_t most_rows)
    // Odd, so that the rows' keys for one slot spread over the whole cache.
    : slots_(&slots), matrix_(&matrix), stride_(slots.count() | 1), keys_(most_rows * stride_) {
  if (!matrix.is_sparse()) return;
  for (std::size_t row = 0; row < most_rows; ++row) {
    Key* keys = &keys_[row * stride_];
    keys[0] = 0;
    std::fill(keys + Slots::first_number, keys + slots.first_masked(), simd::zero_key);
    std::fill(keys + slots.first_masked(), keys + slots.count(), 0);
  }
}

void KeyBlock::read(std::size_t begin, std::size_t end) {
  flags_ = {};
  matrix_->visit([&](const auto& view) { read_rows(view, begin, end); });
  begin_ = begin;
  end_ = end;
}

double KeyBlock::cell(std::size_t row, std::size_t column) const {
  return matrix_->visit(
      [&](const auto& view) { return tree::cell_at(view, begin_ + row, column); });
}

template <class Value>
void KeyBlock::read_rows(const DenseView<Value>& view, std::size_t begin, std::size_t end) {
  read_numbers(DenseView<Value>{view.row(begin), end - begin, view.columns, view.row_stride,
                                view.column_stride});
  for (std::size_t row = begin; row < end; ++row) {
    Key* next = &keys_[(row - begin) * stride_];
    *next = 0;
    next += slots_->first_masked();
    for (const auto column : slots_->masked.members()) {
      *next++ = masked_key(tree::cell_at(view, row, column));
    }
    for (const auto column : slots_->listed.members()) {
      *next++ = listed_key(tree::cell_at(view, row, column));
    }
  }
}

template <class Value>
void KeyBlock::read_numbers(DenseView<Value> view) {
  const auto columns = slots_->numbers.members();
  Key* keys = keys_.data() + Slots::first_number;
  if (view.column_stride == 1 && slots_->numbers.is_prefix()) {
    view.columns = columns.size();
    flags_ = simd::keys_above(view, keys, stride_);
    return;
  }
  // Where a column is contiguous, a few rows at a time use whole cache lines. The cells are first
  // only copied, so that many cache misses overlap.
  const std::size_t band = view.column_stride == 1 ? 1 : 16;
  Buffer<Value> cells(band * columns.size());
  for (std::size_t first = 0; first < view.rows; first += band) {
    const std::size_t count = std::min(band, view.rows - first);
    const auto copy = [&](auto rows) {
      for (std::size_t place = 0; place < columns.size(); ++place) {
        const std::ptrdiff_t offset = columns[place] * view.column_stride;
        for (std::size_t row = 0; row < rows; ++row)
          cells[(row * columns.size()) + place] = view.row(first + row)[offset];
      }
    };
    count == 1 ? copy(std::integral_constant<std::size_t, 1>()) : copy(count);
    const simd::KeyFlags flags = simd::keys_above(
        DenseView<Value>{cells.data(), count, columns.size()}, keys + (first * stride_), stride_);
    flags_ = {flags_.missing || flags.missing, flags_.rounded || flags.rounded};
  }
}

template <class Value, class Index>
void KeyBlock::read_rows(const SparseView<Value, Index>& view, std::size_t begin, std::size_t end) {
  const Slots& slots = *slots_;
  const auto put = [&](std::size_t row, std::size_t column, double cell) {
    Key* keys = &keys_[row * stride_];
    if (slots.numbers.contains(column)) {
      keys[Slots::first_number + slots.numbers.place(column)] = simd::key_above(cell, flags_);
    }
    if (slots.masked.contains(column)) {
      keys[slots.first_masked() + slots.masked.place(column)] = masked_key(cell);
    }
    if (slots.listed.contains(column)) {
      keys[slots.first_listed() + slots.listed.place(column)] = listed_key(cell);
    }
  };
  // Undoing the last block keeps the work in proportion to the stored cells.
  for (std::size_t row = begin_; row < end_; ++row) {
    view.for_each_stored(row, [&](std::size_t column, Value) { put(row - begin_, column, 0); });
  }
  for (std::size_t row = begin; row < end; ++row) {
    view.for_each_stored(row,
                         [&](std::size_t column, Value cell) { put(row - begin, column, cell); });
  }
}

}  // namespace hingewood::forest
