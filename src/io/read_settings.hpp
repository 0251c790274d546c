#pragma once

#include <string_view>

#include "hingewood/reading.hpp"

namespace hingewood {

/// The flag of a setting that is given and suits only tables, or nothing.
std::string_view table_setting(const ReadOptions& options);

}  // namespace hingewood
