#pragma once

#include <span>
#include <vector>

#include "linear/problem.hpp"
#include "linear/solver/cholesky.hpp"

namespace hingewood::linear {

/// A positive definite matrix R, for the penalty w'Rw / 2. With R = U'U, that is the plain penalty
/// on the whitened rows U^-T x, which therefore never have to be made.
struct PenaltyMatrix {
  std::size_t order = 0;
  std::vector<double> square;  ///< Both triangles, with the side `padded_side(order + 1)`.
  Cholesky factors;
};

/// The L2 penalty on the weights of some columns, which the intercept's follows.
struct L2Penalty {
  const PenaltyMatrix* matrix = nullptr;  ///< Null for the identity.
  bool frees_intercept = true;

  /// The gradient at `weights`.
  [[nodiscard]] std::vector<double> times(std::span<const double> weights) const {
    std::vector<double> product(weights.begin(), weights.end());
    for (std::size_t line = 0; matrix != nullptr && line < matrix->order; ++line) {
      const auto cells = std::span(matrix->square).subspan(line * padded_side(weights.size()));
      product[line] = inner_product(weights.first(matrix->order), cells);
    }
    if (frees_intercept) product.back() = 0;
    return product;
  }

  /// What the dual subtracts for the combination sum_i b_i x_i.
  [[nodiscard]] double conjugate(std::vector<double> combination) const {
    if (frees_intercept) combination.back() = 0;
    if (matrix != nullptr) matrix->factors.whiten(std::span(combination).first(matrix->order));
    return inner_product(combination, combination) / 2;
  }
};

}  // namespace hingewood::linear
