#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "data/input_rows.hpp"

namespace hingewood::data {

/// Cells such as a code of 999999, which would shrink the rest of their columns to nothing if they
/// had a part in the scaling.
struct WildCells {
  std::vector<std::size_t> rows;  ///< Those that hold any, rising.
  std::size_t first_column = 0;   ///< Of the first row's.
};

/// A column's wild values are up to three at each end, in at most a twentieth of the weight. They
/// lie ten times the range of the others beyond them, and make up most of the variance.
/// `input` has passed `check_cells`, and `weights` may be empty.
WildCells find_wild_cells(const InputRows& input, std::span<const double> weights,
                          const Context& context);

}  // namespace hingewood::data
