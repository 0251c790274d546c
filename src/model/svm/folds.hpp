#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/input_rows.hpp"
#include "data/targets.hpp"

namespace hingewood::model {

struct Folds {
  static constexpr std::size_t count = 5;

  /// The rows that each fold holds out. None holds a row without weight or a whole class.
  std::vector<std::vector<std::size_t>> held_out{count};
  /// The number of different rows with weight in each class.
  std::vector<std::size_t> distinct_rows;
};

/// Deals each class's distinct rows to the folds in the order of a seeded hash of their content.
/// So a weight equals repeated rows, and neither the rows' order nor their storage matters.
/// With `rows_are_kernel` the columns stand for the rows, and the same holds of them.
Folds assign_folds(const data::InputRows& input, const data::Targets& targets, std::uint64_t seed,
                   bool rows_are_kernel);

}  // namespace hingewood::model
