#pragma once

#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "core/parallel.hpp"
#include "simd/outer_products.hpp"

namespace hingewood::linear {

/// The side of the row-major square that holds a symmetric matrix of this order.
constexpr std::size_t padded_side(std::size_t order) {
  return round_up(order, simd::square_side_step);
}

/// Factors a positive semi-definite matrix as U'U. Eigen's would give up on a pivot that is lost
/// in rounding, which a Newton step only needs to have raised, and its products are not dispatched.
class Cholesky {
 public:
  /// Factors `scale * square + diag(diagonal)`, from the square's upper triangle.
  /// An infinite diagonal cell holds its unknown at zero. Returns false if a pivot was raised.
  bool factor(std::span<const double> square, double scale, std::span<const double> diagonal);

  /// Replaces a right-hand side with the solution.
  void solve(std::span<double> values) const;

  /// Replaces x with U^-T x, whose squared length is x' A^-1 x.
  void whiten(std::span<double> values) const;

  /// Replaces w with U^-1 w, whose product with x is that of w with the whitened x.
  void back_substitute(std::span<double> values) const;

 private:
  std::size_t side_ = 0;
  Buffer<double> upper_;
  std::vector<double> inverse_pivots_;
};

}  // namespace hingewood::linear
