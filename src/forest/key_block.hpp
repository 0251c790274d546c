#pragma once

#include <cstddef>

#include "core/buffer.hpp"
#include "forest/packed_trees.hpp"
#include "hingewood/matrix.hpp"
#include "simd/order_keys.hpp"

namespace hingewood::forest {

/// Consecutive rows of a matrix as keys, one for each slot, whatever their type and layout.
class KeyBlock {
 public:
  /// The slots and the matrix outlive this.
  KeyBlock(const Slots& slots, const Matrix& matrix, std::size_t most_rows);

  void read(std::size_t begin, std::size_t end);

  /// Rows are numbered from the start of the block.
  [[nodiscard]] const simd::Key* keys(std::size_t row) const { return &keys_[row * stride_]; }
  [[nodiscard]] std::size_t stride() const { return stride_; }
  [[nodiscard]] simd::KeyFlags flags() const { return flags_; }

  /// The cell as it was given.
  [[nodiscard]] double cell(std::size_t row, std::size_t column) const;

 private:
  template <class Value>
  void read_rows(const DenseView<Value>& view, std::size_t begin, std::size_t end);
  template <class Value>
  void read_numbers(DenseView<Value> view);
  template <class Value, class Index>
  void read_rows(const SparseView<Value, Index>& view, std::size_t begin, std::size_t end);

  const Slots* slots_;
  const Matrix* matrix_;
  std::size_t stride_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  Buffer<simd::Key> keys_;
  simd::KeyFlags flags_;
};

}  // namespace hingewood::forest
