#pragma once

#include <cstddef>
#include <span>

#include "hingewood/matrix.hpp"
#include "model/bytes.hpp"

/// The prepared rows that an SVM keeps for its explanations. `weights` may be empty.
namespace hingewood {

/// Up to `count` rows, evenly spaced by weight.
Matrix sample_background(const Matrix& rows, std::span<const double> weights, std::size_t count);

/// One row: the mean of up to a thousand such rows.
Matrix mean_background(const Matrix& rows, std::span<const double> weights);

/// The section is absent if there are no rows.
void write_background(ByteWriter& out, const Matrix& rows);
Matrix read_background(ByteReader& in, std::size_t width);

}  // namespace hingewood
