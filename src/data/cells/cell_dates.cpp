#include <algorithm>
#include <chrono>

#include "data/cells/cell_reading.hpp"
#include "data/spelling.hpp"

namespace hingewood::data {
namespace {

constexpr double day_seconds = 86400;

/// A run of digits, or a month's name, which has no digits.
struct Field {
  int value = 0;
  std::size_t digits = 0;
};

bool take(std::string_view& text, std::string_view start) {
  if (!equal_ignoring_case(text.substr(0, start.size()), start)) return false;
  text.remove_prefix(start.size());
  return true;
}

std::optional<Field> take_digits(std::string_view& text, std::size_t most) {
  Field field;
  for (; field.digits < most && !text.empty() && text.front() >= '0' && text.front() <= '9';
       ++field.digits) {
    field.value = (10 * field.value) + (text.front() - '0');
    text.remove_prefix(1);
  }
  return field.digits > 0 ? std::optional(field) : std::nullopt;
}

std::optional<Field> take_field(std::string_view& text) {
  if (const auto field = take_digits(text, 4)) return field;
  constexpr std::array<std::string_view, 12> months = {
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  for (int month = 0; month < 12; ++month) {
    if (take(text, months[month]) || (month == 8 && take(text, "sept")) ||
        take(text, months[month].substr(0, 3)))
      return Field{month + 1, 0};
  }
  return std::nullopt;
}

/// The seconds by which a zone is ahead of UTC.
std::optional<int> zone_offset(std::string_view text) {
  take(text, " ");
  if (!take(text, "Z") && !take(text, "UTC")) take(text, "GMT");
  if (text.empty()) return 0;
  const bool is_behind = take(text, "-");
  if (!is_behind && !take(text, "+")) return std::nullopt;
  const auto hours = take_digits(text, 2);
  take(text, ":");
  const Field minutes = take_digits(text, 2).value_or(Field{});
  if (!hours || hours->value > 14 || minutes.value > 59 || !text.empty()) return std::nullopt;
  return (is_behind ? -60 : 60) * ((60 * hours->value) + minutes.value);
}

/// The seconds since midnight in UTC. Only a duration goes past 24 hours.
std::optional<double> read_clock(std::string_view text, bool may_be_duration) {
  auto hours = take_digits(text, may_be_duration ? 4 : 2);
  if (!hours || !take(text, ":")) return std::nullopt;
  const auto minutes = take_digits(text, 2);
  if (!minutes || minutes->digits != 2 || minutes->value > 59) return std::nullopt;
  double seconds = 0;
  if (take(text, ":")) {
    std::string number(text.substr(0, text.find_first_not_of("0123456789.,")));
    text.remove_prefix(number.size());
    std::ranges::replace(number, ',', '.');
    seconds = parse_cell(number).value_or(99);
    if (seconds >= 61) return std::nullopt;
  }
  const bool is_afternoon = take(text, " PM") || take(text, "PM") || take(text, "\u202fPM");
  if (is_afternoon || take(text, " AM") || take(text, "AM") || take(text, "\u202fAM")) {
    if (hours->value > 12) return std::nullopt;
    hours->value = (hours->value % 12) + (is_afternoon ? 12 : 0);
  }
  const auto offset = zone_offset(text);
  if (!offset || (!may_be_duration && hours->value > 24)) return std::nullopt;
  return (3600 * hours->value) + (60 * minutes->value) - *offset + seconds;
}

/// A clock time, perhaps after whole days, as pandas writes them: "1 days 02:30:00".
std::optional<double> read_duration(std::string_view text) {
  std::string_view rest = text;
  const auto days = take_digits(rest, 6);
  if (!days || (!take(rest, " days") && !take(rest, " day"))) return read_clock(text, true);
  const auto seconds = take(rest, " ") || take(rest, ", ") ? read_clock(rest, false) : std::nullopt;
  return seconds ? std::optional(*seconds + (days->value * day_seconds)) : std::nullopt;
}

std::optional<double> days_of(Field year, Field month, Field day, double seconds) {
  if ((year.digits != 2 && year.digits != 4) || month.digits > 2 || day.digits == 0 ||
      day.digits > 2)
    return std::nullopt;
  if (year.digits == 2) year.value += year.value < 69 ? 2000 : 1900;  // As POSIX has it.
  const auto date = std::chrono::year(year.value) / month.value / day.value;
  if (!date.ok()) return std::nullopt;
  const auto days = static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
  return ((days * day_seconds) + seconds) / day_seconds;
}

}  // namespace

std::optional<CellReading> read_date(std::string_view text) {
  if (const auto seconds = read_duration(text))
    return CellReading{Meaning::time, {*seconds / 3600, *seconds / 3600}};
  const auto first = take_field(text);
  if (!first || text.empty()) return std::nullopt;
  const std::string_view mark = text.substr(0, 1);
  if (mark.find_first_of("-/. ") != 0) return std::nullopt;
  text.remove_prefix(1);
  const auto second = take_field(text);
  if (!second || (!take(text, mark) && (first->digits > 0 || !take(text, ", "))))
    return std::nullopt;
  const auto third = take_digits(text, 4);
  if (!third) return std::nullopt;
  std::optional<double> seconds = 0;
  if (!text.empty())
    seconds = take(text, "T") || take(text, " ") || take(text, ", ") ? read_clock(text, false)
                                                                     : std::nullopt;
  if (!seconds) return std::nullopt;

  CellReading reading = {Meaning::date};
  const bool names_month = first->digits == 0 || second->digits == 0;
  // Three short numbers with other marks are more often a version or a code.
  const bool is_padded = first->digits == 2 && second->digits == 2;
  if (!names_month &&
      (mark == " " || (first->digits < 4 && third->digits < 4 && mark != "/" && !is_padded)))
    return std::nullopt;
  if (first->digits == 4) {
    reading.values.fill(days_of(*first, *second, *third, *seconds));
  } else if (first->digits == 0) {
    reading.values.fill(days_of(*third, *first, *second, *seconds));
  } else if (second->digits == 0 || mark == ".") {
    reading.values.fill(days_of(*third, *second, *first, *seconds));
  } else if (mark == "/" || third->digits == 4) {  // 24-03-15 could start with its year too.
    reading.values = {days_of(*third, *first, *second, *seconds),
                      days_of(*third, *second, *first, *seconds)};
    reading.needs_convention = true;
  }
  if (!reading.values[0] && !reading.values[1]) return std::nullopt;
  return reading;
}

}  // namespace hingewood::data
