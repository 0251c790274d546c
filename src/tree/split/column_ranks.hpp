#pragma once

#include <span>
#include <vector>

#include "tree/split/code_sorter.hpp"

namespace hingewood::tree {

/// Writes each cell's rank, and returns the distinct values, rising. A missing cell ranks last, as
/// infinity. `Value` is float or double.
template <class Value>
std::vector<double> rank_cells(std::span<const Value> cells, std::span<Code> ranks);

}  // namespace hingewood::tree
