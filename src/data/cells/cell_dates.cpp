#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <initializer_list>
#include <utility>

#include "data/cells/cell_reading.hpp"
#include "data/spelling.hpp"

namespace hingewood::data {
namespace {

constexpr double day_seconds = 86400;

/// A run of digits, or the name of a month or a quarter, which counts as no digits.
struct Field {
  int value = 0;
  std::size_t digits = 0;
};

bool take(std::string_view& text, std::string_view start) {
  if (!equal_ignoring_case(text.substr(0, start.size()), start)) return false;
  text.remove_prefix(start.size());
  return true;
}

bool take_any(std::string_view& text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return take(text, start); });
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
  if (const auto field = take_digits(text, 4)) {
    if (field->digits <= 2) take_any(text, {"st", "nd", "rd", "th"});
    return field;
  }
  if (take(text, "Q")) {
    const int quarter = take_digits(text, 1).value_or(Field{}).value;
    return quarter > 0 ? std::optional(Field{(3 * quarter) - 2, 0}) : std::nullopt;
  }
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

/// What parts two fields of a date. Chinese, Japanese and Korean name the field before it.
std::string_view take_mark(std::string_view& text) {
  const bool is_named = take_any(text, {"年", "月", "년", "월"});
  const std::string_view mark = text.substr(0, text.find_first_not_of("-/., "));
  text.remove_prefix(mark.size());
  return is_named ? "-" : mark;
}

void skip_weekday(std::string_view& text) {
  if (!take_any(text, {"mon", "tue", "wed", "thu", "fri", "sat", "sun"})) return;
  take_any(text, {"day", "sday", "nesday", "rsday", "urday"});
  take_mark(text);
}

/// The seconds by which a zone is ahead of UTC.
std::optional<int> zone_offset(std::string_view text) {
  take(text, " ");
  take_any(text, {"Z", "UTC", "GMT"});
  if (text.empty()) return 0;
  const bool is_behind = take(text, "-");
  if (!is_behind && !take(text, "+")) return std::nullopt;
  const auto hours = take_digits(text, 2);
  take(text, ":");
  const Field minutes = take_digits(text, 2).value_or(Field{});
  if (text.starts_with(" (") && text.ends_with(')')) text = {};  // The zone's name.
  if (!hours || hours->value > 14 || minutes.value > 59 || !text.empty()) return std::nullopt;
  return (is_behind ? -60 : 60) * ((60 * hours->value) + minutes.value);
}

/// The seconds since midnight in UTC. Only a duration goes past 24 hours.
std::optional<double> read_clock(std::string_view text, bool may_be_duration) {
  auto hours = take_digits(text, may_be_duration ? 4 : 2);
  if (!hours) return std::nullopt;
  const std::string_view mark = text.substr(0, 1);
  const bool has_minutes = take_any(text, {":", ".", "h"});
  const auto minutes = has_minutes ? take_digits(text, 2) : Field{0, 2};
  if (!minutes || minutes->digits != 2 || minutes->value > 59) return std::nullopt;
  std::string number;
  if (has_minutes && take(text, mark)) {
    number = text.substr(0, text.find_first_not_of("0123456789.,"));
    text.remove_prefix(number.size());
    std::ranges::replace(number, ',', '.');
    if (number.empty()) return std::nullopt;
  }
  const double seconds = number.empty() ? 0 : parse_cell(number).value_or(99);
  const bool is_afternoon = take_any(text, {" PM", "PM", " p.m."});
  if (is_afternoon || take_any(text, {" AM", "AM", " a.m."})) {
    if (hours->value > 12) return std::nullopt;
    hours->value = (hours->value % 12) + (is_afternoon ? 12 : 0);
  } else if (!has_minutes || (mark == "." && (number.size() != 2 || hours->value > 24))) {
    return std::nullopt;  // A number or a version.
  }
  const auto offset = zone_offset(text);
  if (!offset || seconds >= 61 || (!may_be_duration && hours->value > 24)) return std::nullopt;
  return (3600 * hours->value) + (60 * minutes->value) - *offset + seconds;
}

/// Seconds from counts with their units, as in "2h 50m". A clock time may follow whole days, as
/// pandas writes them: "1 days 02:30:00".
std::optional<double> read_duration(std::string_view text) {
  double seconds = 0;
  const auto take_part = [&](double length, std::initializer_list<std::string_view> names) {
    std::string_view rest = text;
    const auto count = take_digits(rest, 6);
    take(rest, " ");
    if (!count || !take_any(rest, names)) return false;
    take_any(rest, {" ", ", "});
    seconds += count->value * length;
    text = rest;
    return true;
  };
  const std::size_t size = text.size();
  const bool has_days = take_part(day_seconds, {"days", "day", "d"});
  if (const auto clock = read_clock(text, !has_days)) return seconds + *clock;
  take_part(3600, {"hours", "hour", "hrs", "hr", "h"});
  take_part(60, {"minutes", "minute", "mins", "min", "m"});
  take_part(1, {"seconds", "second", "secs", "sec", "s"});
  return text.empty() && size > 0 ? std::optional(seconds) : std::nullopt;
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

/// The first day of "2024-03", "3/2024", "Mar 2024", "Mar-24" or "2024Q1".
std::optional<CellReading> read_month(Field year, std::string_view mark, Field month) {
  if (year.digits != 4) std::swap(year, month);
  const bool is_marked = month.digits == 0 || mark == "/" || (mark == "-" && month.digits == 2);
  const bool is_year = year.digits == 4 ? year.value >= 1700 && year.value <= 2200
                                        : month.digits == 0 && mark == "-";
  const auto days = is_marked && is_year ? days_of(year, month, {1, 1}, 0) : std::nullopt;
  return days ? std::optional(CellReading{Meaning::date, {days, days}}) : std::nullopt;
}

}  // namespace

std::optional<CellReading> read_time(std::string_view text) {
  const auto seconds = read_duration(text);
  if (!seconds) return std::nullopt;
  return CellReading{Meaning::time, {*seconds / 3600, *seconds / 3600}};
}

std::optional<CellReading> read_date(std::string_view text) {
  if (text.size() >= 15 && text[8] == 'T' && text.find_first_of("-/.") > 14) {  // 20240315T103000
    return read_date(fmt::format("{}-{}-{}:{}:{}", text.substr(0, 4), text.substr(4, 2),
                                 text.substr(6, 5), text.substr(11, 2), text.substr(13)));
  }
  if (text.empty()) return std::nullopt;
  if (text.front() > '9') skip_weekday(text);
  const auto first = take_field(text);
  if (!first || text.empty()) return std::nullopt;
  const std::string_view marks = take_mark(text);
  const auto second = take_field(text);
  if (!second) return std::nullopt;
  const std::string_view more_marks = take_mark(text);
  if (text.empty()) return read_month(*first, marks, *second);
  const auto third = take_digits(text, 4);
  const bool names_month = first->digits == 0 || second->digits == 0;
  if (!third || (!names_month && (marks.empty() || marks != more_marks))) return std::nullopt;
  take_any(text, {"日", "일"});
  std::optional<double> seconds = 0;
  if (!text.empty())
    seconds = take_any(text, {"T", " ", ", "}) ? read_clock(text, false) : std::nullopt;
  if (!seconds) return std::nullopt;

  CellReading reading = {Meaning::date};
  const std::string_view mark = marks.substr(0, 1);
  // Three short numbers with other marks are more often a version or a code.
  const bool is_padded = first->digits == 2 && second->digits == 2;
  if (!names_month && (mark == " " || mark == "," ||
                       (first->digits < 4 && third->digits < 4 && mark != "/" && !is_padded)))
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
