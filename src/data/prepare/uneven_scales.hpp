#pragma once

#include <span>

#include "data/input_rows.hpp"

namespace hingewood::data {

/// Warns once if, in a sample of the rows with weight, one numeric column spans a hundred times
/// the range of another. Columns of two values and nearly constant ones do not count as narrow.
void warn_of_uneven_scales(const InputRows& input, std::span<const double> weights,
                           const Context& context);

}  // namespace hingewood::data
