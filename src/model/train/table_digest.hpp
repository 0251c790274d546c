#pragma once

#include <cstdint>

#include "data/input_rows.hpp"

namespace hingewood::model {

/// See `TrainingRecord::digest`. It is the sum of those of any parts of the table, and the same for
/// a double and the float nearest to it.
std::uint64_t table_digest(const data::InputRows& input, const Context& context);

}  // namespace hingewood::model
