#include "hingewood/notation.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cmath>
#include <vector>

#include "data/cells/cell_reading.hpp"
#include "data/spelling.hpp"

namespace hingewood {
namespace {

std::string clock_text(std::int64_t microseconds) {
  const std::int64_t minutes = microseconds / 60'000'000;
  std::string text = fmt::format("{:02}:{:02}", minutes / 60, minutes % 60);
  if (const std::int64_t rest = microseconds % 60'000'000; rest != 0) {
    text += fmt::format(":{:02}.{:06}", rest / 1'000'000, rest % 1'000'000);
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.pop_back();
  }
  return text;
}

std::string date_text(double value) {
  const double days = std::floor(value);
  const std::chrono::year_month_day date(
      std::chrono::sys_days(std::chrono::days(static_cast<int>(days))));
  const std::string text =
      fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                  static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  const std::int64_t microseconds = std::llround((value - days) * 86400e3) * 1000;
  return microseconds == 0 ? text : text + " " + clock_text(microseconds);
}

}  // namespace

std::string Notation::spell(double value) const {
  if (value >= 0 && value < static_cast<double>(levels.size()) && value == std::floor(value))
    return levels[static_cast<std::size_t>(value)];
  if (meaning != Meaning::number && std::abs(value) < 3e6) {
    std::string text =
        meaning == Meaning::date ? date_text(value) : clock_text(std::llround(value * 3600e6));
    if (const auto reading = data::read_value(text, meaning);
        reading && reading->values[0] == value)
      return text;
  }
  return data::spell(value);
}

std::string Notation::describe() const {
  std::vector<std::string> parts;
  if (meaning != Meaning::number) parts.emplace_back(meaning == Meaning::date ? "dates" : "times");
  if (date_order != DateOrder::automatic)
    parts.emplace_back(date_order == DateOrder::day_first ? "day first" : "month first");
  if (decimal != Decimal::automatic)
    parts.emplace_back(decimal == Decimal::comma ? "decimal comma" : "commas between thousands");
  if (!unit.empty()) parts.push_back(unit == "%" ? "percent, as fractions" : "in " + unit);
  if (coerces) parts.emplace_back("other cells missing");
  for (const std::string& level : levels) {
    if (&level == &levels.front()) parts.emplace_back("levels ");
    parts.back() += (&level == &levels.front() ? "" : " < ") + level;
  }
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : ", ") + part;
  return text;
}

}  // namespace hingewood
