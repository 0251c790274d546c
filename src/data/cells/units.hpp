#pragma once

#include <span>
#include <string>
#include <string_view>

#include "data/cells/cell_reading.hpp"

/// Which numbers of a column count the same thing.
namespace hingewood::data {

/// A currency or a percent sign. Other units are words.
bool is_sign(std::string_view unit);

/// Case, a plural and a final full stop do not count, and "1st" goes with "2nd".
bool is_same_unit(std::string_view left, std::string_view right);

/// The commonest unit, if it is a sign or most numbers have a unit. "12k" among plain numbers does
/// not give them one.
std::string usual_unit(std::span<const CellReading> readings);

/// Whether a number that is written without `unit` has only one sensible reading. 80 beside "74
/// bhp" has, but not beside "1.2k" or "75%".
bool may_omit(std::string_view unit, double number);

}  // namespace hingewood::data
