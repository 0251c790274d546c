#pragma once

#include <cstddef>

namespace hingewood::simd {

/// The side of a square below, and the bounds of a range of its rows, are multiples of these.
inline constexpr std::size_t square_side_step = 8;
inline constexpr std::size_t square_row_step = 4;

/// `depth` pairs of vectors, each of `side` values, one after another.
struct OuterProducts {
  const double* left;
  const double* right;
  std::size_t depth;
  std::size_t side;
};

/// `square[i][j] += scale * sum_k left[k][i] * right[k][j]` for rows i from `begin` up to `end`,
/// and j from i on. A few cells left of the diagonal change too.
void add_outer_products(const OuterProducts& products, double scale, std::size_t begin,
                        std::size_t end, double* square);

}  // namespace hingewood::simd
