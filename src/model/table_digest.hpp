#pragma once

#include <cstdint>

#include "data/input_rows.hpp"

namespace hingewood {

/// One number for a whole table, by which a report notices that it is scoring the training rows.
/// It is the sum of those of any parts, and the same for a double and the float nearest to it.
std::uint64_t table_digest(const InputRows& input, const Context& context);

}  // namespace hingewood
