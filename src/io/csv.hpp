#pragma once

#include <string>
#include <string_view>

#include "hingewood/table.hpp"

namespace hingewood {

/// Reads a header and rows. A column is numeric if each of its cells is a number or missing.
Table parse_csv(std::string_view text, const std::string& file, const ReadOptions& options,
                const Context& context);

}  // namespace hingewood
