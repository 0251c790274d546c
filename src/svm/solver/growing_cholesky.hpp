#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/buffer.hpp"

namespace hingewood::svm {

/// The factor L of a positive definite matrix L L^T that gains and loses rows one at a time, each
/// in quadratic time. Eigen's factorisations have a fixed size.
class GrowingCholesky {
 public:
  explicit GrowingCholesky(std::size_t capacity)
      : stride_(capacity), factor_(capacity * capacity) {}

  /// Adds a last row, given its entries against the earlier rows and itself. Returns false, and
  /// changes nothing, unless the squared pivot exceeds `least_pivot`.
  bool append(std::vector<double> entries, double diagonal, double least_pivot);

  void remove(std::size_t row);

  /// Replaces `values` by L^-1 `values`.
  void solve_lower(std::span<double> values) const;
  /// Replaces `values` by L^-T `values`.
  void solve_upper(std::span<double> values) const;

 private:
  double& at(std::size_t row, std::size_t column) { return factor_[(row * stride_) + column]; }

  std::size_t size_ = 0;
  std::size_t stride_;
  Buffer<double> factor_;
};

}  // namespace hingewood::svm
