#pragma once

#include <cstddef>
#include <string_view>

namespace hingewood::text {

/// The columns that `printable` text takes on a terminal.
std::size_t terminal_width(std::string_view text);

}  // namespace hingewood::text
