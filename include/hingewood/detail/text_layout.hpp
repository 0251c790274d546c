#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "hingewood/printable.hpp"

namespace hingewood::render {

/// "60,000".
std::string with_commas(std::size_t count);

/// As `with_commas` for a whole number, and else to six digits.
std::string weight_text(double weight);

/// To six digits, or from a million on whole and with commas. A change has its sign.
std::string amount_text(double value);
std::string change_text(double value);

/// Wrapped for a terminal, under a blank line.
std::string paragraph(std::string_view sentences);

/// Joins items with commas. Once the text is `width` long, it counts the rest.
std::string join(const std::vector<std::string>& items, std::size_t width = std::string::npos);

using TextRows = std::vector<std::vector<std::string>>;

/// Lines up cells. The first `left_columns` are set to the left and the rest to the right.
std::string align(const TextRows& rows, std::size_t left_columns);

/// Beyond this a table no longer fits a terminal, and `--json` has it all.
constexpr std::size_t most_listed = 30;

/// A table under a blank line, whose first row is its header.
std::string listing(TextRows rows, std::size_t left_columns);

}  // namespace hingewood::render
