#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "hingewood/notation.hpp"

namespace hingewood::data {

/// What a cell's text can mean.
struct CellReading {
  Meaning meaning = Meaning::number;
  /// By convention: a decimal point and a decimal comma, or the month first and the day first.
  /// They are equal where that does not matter, and at least one has a value.
  std::array<std::optional<double>, 2> values = {};
  /// It holds a comma, or is a date that ends with its year. Without a comma a point is a decimal
  /// point unless something says otherwise.
  bool needs_convention = false;
  std::string unit = {};

  /// By the convention or else the other one, and zero if it has no value.
  [[nodiscard]] double value(std::size_t convention = 0) const {
    return values[convention].value_or(values[1 - convention].value_or(0));
  }

  [[nodiscard]] bool is_ambiguous() const {
    return values[0] && values[1] && values[0] != values[1];
  }
};

/// A number with any of: separators of thousands, a decimal comma, a typographic or trailing minus,
/// accountants' brackets, a currency, a percent sign or a unit.
std::optional<CellReading> read_number(std::string_view text);

bool is_currency(std::string_view unit);

/// A day, a month or a quarter. A day may have a time.
std::optional<CellReading> read_date(std::string_view text);

/// A time of day or a duration.
std::optional<CellReading> read_time(std::string_view text);

/// For text that fits several, as "15.03.24" does, from the likeliest.
inline constexpr std::array meanings = {Meaning::date, Meaning::number, Meaning::time};

/// Unlike those above, these take padded text and characters of any width.
std::optional<CellReading> read_value(std::string_view text, Meaning meaning);
std::optional<CellReading> read_value(std::string_view text);

/// Without the spaces, no-break spaces, tabs and NULs around it.
std::string_view unpadded(std::string_view text);

}  // namespace hingewood::data
