#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "explain/dense_row.hpp"
#include "explain/shapley.hpp"

namespace hingewood::explaining {

/// The RBF kernel of a vector and any mixture of two rows is `scale` times a factor for each
/// player, as it is present or absent. The larger of a player's two is 1.
class RbfFactors {
 public:
  /// The pair and the vectors must outlive it.
  RbfFactors(const RowPair& pair, const Matrix& vectors, double gamma)
      : present(pair.players()),
        absent(pair.players()),
        pair_(&pair),
        vectors_(&vectors),
        vector_(vectors),
        gamma_(gamma),
        gaps_(pair.players()),
        smaller_(pair.players(), 1) {
    for (const std::size_t column : pair.filled) {
      if (pair.present[column] == pair.absent[column]) equal_.push_back(column);
    }
  }

  void read(std::size_t vector) {
    vector_.read(vector);
    const auto square = [&](const std::vector<double>& row, std::size_t column) {
      return (row[column] - vector_[column]) * (row[column] - vector_[column]);
    };
    double shared = 0;
    vectors_->for_each_stored(vector, [&](std::size_t column, double cell) {
      if (pair_->present[column] == 0 && pair_->absent[column] == 0) shared += cell * cell;
    });
    for (const std::size_t column : equal_) shared += square(pair_->present, column);
    for (std::size_t player = 0; player < present.size(); ++player) {
      double near = 0;
      double far = 0;
      for (const std::size_t column : pair_->columns_of(player)) {
        near += square(pair_->present, column);
        far += square(pair_->absent, column);
      }
      shared += std::min(near, far);
      // Sparse vectors mostly repeat the last one's gap.
      if (const double gap = std::abs(near - far); gap != std::exchange(gaps_[player], gap))
        smaller_[player] = std::exp(-gamma_ * gap);
      // No branch, which would be a coin's toss.
      const auto is_nearer = static_cast<double>(near <= far);
      present[player] = std::max(smaller_[player], is_nearer);
      absent[player] = std::max(smaller_[player], 1 - is_nearer);
    }
    scale = std::exp(-gamma_ * shared);
  }

  double scale = 0;
  std::vector<double> present;
  std::vector<double> absent;

 private:
  const RowPair* pair_;
  const Matrix* vectors_;
  DenseRow vector_;
  double gamma_;
  std::vector<std::size_t> equal_;  ///< The filled columns that belong to no player.
  std::vector<double> gaps_;
  std::vector<double> smaller_;
};

}  // namespace hingewood::explaining
