#pragma once

#include <cstddef>
#include <vector>

#include "tree/tree_data.hpp"

/// Whether equal rows, and whole weights, stand for separate observations or for one. A test of a
/// tree on a row that it learnt from is fair only in the first case.
namespace hingewood::tree {

/// Whether the rows tabulate discrete columns: no two are the same, the sample weights are whole
/// and some are above 1, and the lines are few or often differ only in their target.
bool is_table_of_counts(const TreeData& data);

/// For each row, the first one with weight that it copies, or itself. Equal rows are copies only if
/// a column is measured so finely that they would not be equal by chance.
std::vector<std::size_t> originals(const TreeData& data);

/// How many of so many rows are "a few": half the root.
std::size_t few_of(std::size_t rows);

/// The greatest of some weights but for a few.
double trimmed_max(std::vector<double> weights);

}  // namespace hingewood::tree
