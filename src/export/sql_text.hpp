#pragma once

#include <cmath>
#include <string>
#include <string_view>

#include "core/fail.hpp"
#include "core/parse_number.hpp"
#include "export/formats.hpp"

namespace hingewood {

inline std::string sql_quoted(std::string_view text, char mark = '\'') {
  std::string out(1, mark);
  for (const char letter : text) out.append(letter == mark ? 2 : 1, letter);
  return out + mark;
}

inline std::string sql_column(const Schema& schema, std::size_t column) {
  return sql_quoted(export_name(schema, column), '"');
}

/// Never an integer, whose arithmetic could overflow.
inline std::string sql_number(double value) {
  if (!std::isfinite(value)) fail<ParameterError>("a weight is beyond SQL's numbers; export as c");
  std::string text = fmt::format("{}", value);
  // SQLite rounds twice, so it may misread short text that lies nearly halfway between two doubles.
  const long double step = std::abs(value) - std::nextafter(std::abs(value), 0.0);
  if (std::abs(parse_number<long double>(text).value_or(value) - value) > 0.45L * step)
    text = fmt::format("{:.17g}", value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

}  // namespace hingewood
