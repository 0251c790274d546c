#pragma once

#include <span>
#include <vector>

#include "data/input_rows.hpp"

namespace hingewood::data {

/// From a number to the normal score of its rank (van der Waerden, 1952): straight between some
/// knots, and level beyond them. Both lists rise, and neither is empty.
struct RankMap {
  std::vector<double> values;
  std::vector<double> scores;

  bool operator==(const RankMap&) const = default;
  [[nodiscard]] double score_of(double value) const;
  [[nodiscard]] double value_of(double score) const;
};

/// One for each column, with scores of mean 0 and variance 1. A knot is the mean of ten rows or
/// more, so that it gives none away. `weights` is empty or has one for each row.
std::vector<RankMap> fit_rank_maps(const InputRows& input, std::span<const double> weights,
                                   const Context& context);

/// Whether some column of many values has a long tail, so that ranks may suit a kernel better.
bool has_skewed_column(const InputRows& input, std::span<const double> weights,
                       const Context& context);

}  // namespace hingewood::data
