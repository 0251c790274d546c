#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "data/input_rows.hpp"
#include "data/prepare/preparation.hpp"

namespace hingewood::data {

/// One column over the rows that have weight. It counts the zeros that sparse rows leave out, and
/// takes a missing value to be the mean. A column with no values has all zeros.
struct ColumnStatistics {
  double lowest = 0;
  double highest = 0;
  double mean = 0;
  double deviation = 0;
  double weight = 0;          ///< Of all the rows.
  double present_weight = 0;  ///< Of those that have a value.

  [[nodiscard]] double magnitude() const { return std::max(-lowest, highest); }

  // Halved first, so that extremes near the largest double do not overflow.
  [[nodiscard]] double middle() const { return (lowest / 2) + (highest / 2); }
  [[nodiscard]] double half_range() const { return (highest / 2) - (lowest / 2); }
};

/// Those of two sets of rows together.
ColumnStatistics merge(const ColumnStatistics& left, const ColumnStatistics& right);

/// No cell is infinite. `weights` is empty or has one for each row, and some row has weight.
std::vector<ColumnStatistics> column_statistics(const InputRows& input,
                                                std::span<const double> weights,
                                                const Context& context);

/// `fit_preparation` for an array or a frame of which only the statistics are at hand.
Preparation fit_preparation(std::span<const ColumnStatistics> columns, Format format,
                            bool is_sparse, Scaling scaling, bool impute);

/// The largest magnitude in the rows that have weight.
double largest_magnitude(const InputRows& input, std::span<const double> weights,
                         const Context& context);

/// The same for each column. It takes far less memory than `column_statistics`, which matters for
/// sparse data with millions of columns.
std::vector<double> column_magnitudes(const InputRows& input, std::span<const double> weights,
                                      const Context& context);

}  // namespace hingewood::data
