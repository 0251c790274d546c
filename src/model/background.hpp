#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "hingewood/matrix.hpp"
#include "model/bytes.hpp"

/// The prepared rows that an SVM keeps for its explanations. `weights` may be empty.
namespace hingewood {

/// Up to `count` rows, evenly spaced by weight.
Matrix sample_background(const Matrix& rows, std::span<const double> weights, std::size_t count);

/// Where a part of the rows lies in the running sum of all the weights.
struct WeightSpan {
  double begin;
  double end;
  double total;
};

/// A part's share of `count` such rows.
std::vector<std::size_t> background_rows(std::size_t rows, std::span<const double> weights,
                                         std::size_t count, const WeightSpan& span);

constexpr std::size_t rows_in_mean = 1000;

/// One row: the mean of up to `rows_in_mean` such rows.
Matrix mean_background(const Matrix& rows, std::span<const double> weights);

/// The section is absent if there are no rows.
void write_background(ByteWriter& out, const Matrix& rows);
Matrix read_background(ByteReader& in, std::size_t width);

}  // namespace hingewood
