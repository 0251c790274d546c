#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hingewood {

/// What the values of a numeric column count.
enum class Meaning : std::uint8_t {
  number,
  date,  ///< Days since 1970-01-01 00:00 UTC. A time without a zone is taken as UTC.
  time,  ///< Hours: a time of day, or a duration.
};

/// The mark before a fraction. The other one then separates thousands.
enum class Decimal : std::uint8_t { automatic, point, comma };

/// The order of a date that ends with its year.
enum class DateOrder : std::uint8_t { automatic, month_first, day_first };

/// How a numeric column was written. `automatic` means that it held no comma, or no such date.
struct Notation {
  Meaning meaning = Meaning::number;
  Decimal decimal = Decimal::automatic;
  DateOrder date_order = DateOrder::automatic;
  /// What stood beside the numbers, such as "$" or "kg". With "%" they are hundredths.
  std::string unit = {};
  /// For ordered categories, their names from the lowest. The values are indices into them.
  std::vector<std::string> levels = {};
  /// Whether a cell that is not written in this way is a missing value, and not an error.
  bool coerces = false;

  bool operator==(const Notation&) const = default;

  /// The shortest text that reads back as the value: "2.5", "2024-03-15", "10:30" or a level.
  [[nodiscard]] std::string spell(double value) const;

  /// Such as "decimal comma, in kg". Empty for plain numbers.
  [[nodiscard]] std::string describe() const;
};

}  // namespace hingewood
