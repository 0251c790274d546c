#include "linear/solver/cholesky.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hingewood::linear {

bool Cholesky::factor(std::span<const double> square, double scale,
                      std::span<const double> diagonal) {
  constexpr std::size_t band = 48;
  constexpr std::size_t group = simd::square_row_step;
  constexpr double rounding = 1e-14;
  const std::size_t order = diagonal.size();
  side_ = padded_side(order);
  if (upper_.size() != square.size()) upper_.assign(square.size(), 0);
  inverse_pivots_.resize(order);
  double* upper = upper_.data();
  const auto eliminate = [&](std::size_t first, std::size_t begin, std::size_t end) {
    const double* done = upper + (first * side_);
    simd::add_outer_products({done, done, begin - first, side_}, -1, begin, std::min(end, side_),
                             upper);
  };

  bool sound = true;
  for (std::size_t row = 0; row < order; ++row) {
    // Earlier rows are eliminated from a band at once, then from a group, then one by one.
    if (row % band == 0) {
      for (std::size_t next = row; next < std::min(row + band, side_); ++next) {
        for (std::size_t cell = (next * side_) + row; cell < (next + 1) * side_; ++cell) {
          upper[cell] = scale * square[cell];
        }
      }
      eliminate(0, row, row + band);
    }
    if (row % group == 0) eliminate(row / band * band, row, row + group);
    double* line = upper + (row * side_);
    for (std::size_t earlier = row / group * group; earlier < row; ++earlier) {
      const double* done = upper + (earlier * side_);
      const double factor = done[row];
      for (std::size_t column = row; column < order; ++column)
        line[column] -= factor * done[column];
    }
    const double noise = rounding * std::abs(scale * square[row * (side_ + 1)]);
    sound = sound && line[row] + diagonal[row] >= noise;
    const double pivot = std::max(std::abs(line[row]) + diagonal[row], noise);
    const double inverse = pivot > 0 ? 1 / std::sqrt(pivot) : 0;
    inverse_pivots_[row] = inverse;
    for (std::size_t column = row; column < order; ++column) line[column] *= inverse;
  }
  return sound;
}

void Cholesky::whiten(std::span<double> values) const {
  const std::size_t order = values.size();
  for (std::size_t row = 0; row < order; ++row) {
    const double* line = upper_.data() + (row * side_);
    const double value = values[row] *= inverse_pivots_[row];
    for (std::size_t column = row + 1; column < order; ++column)
      values[column] -= value * line[column];
  }
}

void Cholesky::solve(std::span<double> values) const {
  whiten(values);
  back_substitute(values);
}

void Cholesky::back_substitute(std::span<double> values) const {
  const std::size_t order = values.size();
  for (std::size_t row = order; row-- > 0;) {
    const double* line = upper_.data() + (row * side_);
    const double known =
        std::transform_reduce(line + row + 1, line + order, values.data() + row + 1, 0.0);
    values[row] = (values[row] - known) * inverse_pivots_[row];
  }
}

}  // namespace hingewood::linear
