#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "data/input_rows.hpp"

/// What a model keeps of each training column, for drift and what-ifs. No row can be read from it:
/// its numbers are round or common to many rows, and it has no small counts.
namespace hingewood::data {

/// Ends a bin of numbers, which holds those up to the value.
struct Edge {
  double value = 0;
  bool is_common = false;  ///< If so, the value itself is left to a further bin of its own.
};

struct Marginal {
  static constexpr std::size_t most_edges = 9;

  bool is_whole = false;
  double low = 0;  ///< Both lie within the range of the training rows.
  double high = 0;
  std::vector<Edge> edges = {};  ///< Rising.
  /// The rows in each bin, or 0 if they are few. The last bin has the missing numbers, or the
  /// categories that training never saw.
  std::vector<std::size_t> counts = {};
};

struct Marginals {
  static constexpr std::size_t most_columns = 1000;

  std::size_t rows = 0;  ///< Of the sample that they describe.
  std::vector<Marginal> columns;
};

std::size_t bin_count(const Marginal& marginal, const Schema& schema, std::size_t column);

/// Adds the listed rows to the `counts` of each column.
void count_rows(std::span<Marginal> columns, const InputRows& input,
                std::span<const std::size_t> rows);

/// From a sample of the rows with weight. `weights` is empty or has one for each row.
Marginals fit_marginals(const InputRows& input, std::span<const double> weights);

/// 1, 2 or 5 times a power of ten, and at most `limit`, which is above 0.
double round_step(double limit);

/// `count` times a `round_step`, as the double that its decimal text reads as.
double round_multiple(double count, double step);

}  // namespace hingewood::data
