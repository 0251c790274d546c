#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "hingewood/matrix.hpp"
#include "hingewood/schema.hpp"
#include "model/file/bytes.hpp"

/// What an SVM keeps for its explanations: means of similar prepared rows (microaggregation), none
/// of which gives a row away. With too few rows for any, it is the origin.
namespace hingewood::model {

/// Rows, and the weight that each stands for.
struct RowPool {
  Matrix rows;
  std::vector<double> weights;
};

/// The rows that so many means are made from, drawn evenly by weight and each at most once.
/// `weights` may be empty. A part of the rows gives its `share` of all the weight.
RowPool pool_rows(const Matrix& rows, std::span<const double> weights, std::size_t means,
                  double share = 1);

/// One row of zeros.
Matrix origin_like(const Matrix& rows);

/// Up to `count` means, which count alike.
Matrix background_means(const RowPool& pool, std::size_t count, const Schema& schema);

/// The same from rows that were already drawn by weight, as format 1 holds them.
Matrix background_means(const Matrix& drawn, const Schema& schema);

/// The section is absent if there are no rows.
void write_background(ByteWriter& out, const Matrix& rows);
Matrix read_background(ByteReader& in, std::size_t width);

}  // namespace hingewood::model
