#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "io/csv/scanner.hpp"

namespace hingewood::io {

/// Sets the separators that give the most rows of one width. A `given` one stands, and leaves open
/// only how wide a gap of spaces is, and whether a spreadsheet has padded the lines.
void choose_separator(std::string_view text, std::size_t first_line, std::optional<char> given,
                      Dialect& dialect);

}  // namespace hingewood::io
