#pragma once

#include <cstddef>

#include "data/input_rows.hpp"
#include "data/prepare/preparation.hpp"

namespace hingewood::data {

/// Imputes, scales and one-hot encodes the rows from `begin` up to `end`. `has_missing` is what
/// `check_cells` returned.
///
/// With nothing to do, the result is a view of the input. Otherwise it is double for columns and
/// for a block of doubles, and else float. Columns become sparse rows if `has_sparse_encoding`,
/// with one stored cell for each. Throws if a scaled value overflows.
Matrix prepare_rows(const InputRows& input, const Preparation& preparation, bool has_missing,
                    std::size_t begin, std::size_t end, const Context& context);

}  // namespace hingewood::data
