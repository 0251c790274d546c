#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "data/cells/cell_reading.hpp"
#include "data/spelling.hpp"

namespace hingewood::data {
namespace {

using namespace std::string_view_literals;

constexpr std::array group_marks = {" "sv, "'"sv, "\u2019"sv};
constexpr std::array minus_signs = {"-"sv, "\u2212"sv, "\u2013"sv};
/// Other words before a number, as in "Room 12", make a name of it.
constexpr auto currencies = std::to_array<std::string_view>(
    {"$",  "€",   "£",  "¥",  "₹",   "₩",   "₽",   "₺",   "R$",  "US$", "C$",  "A$",  "Rs.", "Rs",
     "Rp", "kr.", "kr", "zł", "AUD", "CAD", "CHF", "CNY", "EUR", "GBP", "INR", "JPY", "USD"});

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Removes and returns the mark that `text` starts with, if any.
std::string_view take_any(std::string_view& text, std::span<const std::string_view> marks) {
  for (const std::string_view mark : marks) {
    if (!text.starts_with(mark)) continue;
    text.remove_prefix(mark.size());
    return mark;
  }
  return {};
}

/// Digits in threes, or as in India in twos and a last three.
bool is_grouped(std::string_view whole, char mark) {
  const std::size_t first = whole.find(mark);
  if (first == 0 || first > 3 || whole.front() == '0') return false;
  const auto fits = [&](std::size_t step) {
    for (std::size_t place = 0; place < whole.size(); ++place) {
      const std::size_t after = whole.size() - 1 - place;
      if ((whole[place] == mark) != (after >= 3 && (after - 3) % step == 0)) return false;
    }
    return true;
  };
  return fits(4) || (mark == ',' && fits(3));
}

/// `core` holds digits, points, commas, and a space for any other mark between thousands.
std::optional<double> value_of(std::string_view core, std::string_view exponent, char decimal) {
  const std::string_view whole = core.substr(0, core.find(decimal));
  const std::string_view fraction = core.substr(std::min(whole.size() + 1, core.size()));
  if (!std::ranges::all_of(fraction, is_digit)) return std::nullopt;
  std::string digits(whole);
  if (const auto* mark = std::ranges::find_if_not(whole, is_digit); mark != whole.end()) {
    if (!exponent.empty() || !is_grouped(whole, *mark)) return std::nullopt;
    std::erase(digits, *mark);
    if (!std::ranges::all_of(digits, is_digit)) return std::nullopt;
  }
  return parse_cell(digits.append(".").append(fraction).append(exponent));
}

std::string take_core(std::string_view& text) {
  std::string core;
  while (!text.empty()) {
    if (is_digit(text.front()) || text.front() == '.' || text.front() == ',') {
      core += text.front();
      text.remove_prefix(1);
      continue;
    }
    std::string_view rest = text;
    if (core.empty() || take_any(rest, group_marks).empty() || rest.empty() ||
        !is_digit(rest.front()))
      break;
    core += ' ';
    text = rest;
  }
  return core;
}

std::string_view take_exponent(std::string_view& text) {
  if (!text.starts_with('e') && !text.starts_with('E')) return {};
  const std::size_t start = text.size() > 1 && (text[1] == '-' || text[1] == '+') ? 2 : 1;
  const std::size_t end = std::min(text.find_first_not_of("0123456789", start), text.size());
  const std::string_view exponent = text.substr(0, end > start ? end : 0);
  text.remove_prefix(exponent.size());
  return exponent;
}

/// "25%" is to be the very double that "0.25" is, which dividing by 100 would often miss.
double times_ten_to(int power, double value) {
  if (power == 0 || !std::isfinite(value)) return value;
  const std::string plain = spell(value);
  const std::size_t mark = plain.find('e');
  if (mark != std::string::npos) power += std::stoi(plain.substr(mark + 1));
  return parse_cell(fmt::format("{}e{}", plain.substr(0, mark), power)).value_or(value);
}

/// The power of ten that follows an amount of money, as in "$1.5M".
int power_of(std::string_view suffix) {
  if (equal_ignoring_case(suffix, "k")) return 3;
  if (equal_ignoring_case(suffix, "m")) return 6;
  return equal_ignoring_case(suffix, "b") || equal_ignoring_case(suffix, "bn") ? 9 : 0;
}

/// Such as "kg", "m2" and "out of 5", but not the rest of "10-20", "3+" or "10:30".
bool may_be_unit(std::string_view text) {
  constexpr std::size_t longest = 20;
  return text.size() <= longest && text.find_first_of("0123456789.,:;+-<>=*") != 0 &&
         text.find_first_of("();") == std::string_view::npos;
}

}  // namespace

bool is_currency(std::string_view unit) { return std::ranges::count(currencies, unit) > 0; }

std::optional<CellReading> read_number(std::string_view text) {
  int minuses = 0;
  bool has_bracket = false;
  const auto take_sign = [&] {
    const bool opens = text.starts_with('(');
    if (opens || text.starts_with('+')) {
      text.remove_prefix(1);
      minuses += opens ? 1 : 0;
    } else if (!take_any(text, minus_signs).empty()) {
      ++minuses;
    }
    has_bracket = has_bracket || opens;
  };
  take_sign();
  std::string_view rest = unpadded(text);
  if (has_bracket) text = rest;
  const bool may_be_money = !rest.empty() && !is_digit(rest.front());
  const std::string_view currency = may_be_money ? take_any(rest, currencies) : "";
  if (!currency.empty()) {
    text = unpadded(rest);
    take_sign();
    // Accountants write a dash for zero.
    if (text.empty() && minuses == 1 && !has_bracket)
      return CellReading{.values = {0, 0}, .unit = std::string(currency)};
  }
  const std::string core = take_core(text);
  const std::string_view exponent = take_exponent(text);
  if (core.empty() || core.ends_with(',')) return std::nullopt;
  if (text == "-") take_sign();
  if (has_bracket) {
    if (!text.starts_with(')') && !text.ends_with(')')) return std::nullopt;
    text = text.substr(text.starts_with(')') ? 1 : 0, text.size() - 1);
  }
  text = unpadded(text);
  if (minuses > 1 || !may_be_unit(text)) return std::nullopt;

  CellReading reading = {.needs_convention = core.find(',') != std::string::npos,
                         .unit = std::string(currency)};
  int power = currency.empty() ? 0 : power_of(text);
  if (power == 0) reading.unit += text;
  if (reading.unit == "%") power = -2;
  for (const int convention : {0, 1}) {
    if (const auto value = value_of(core, exponent, ".,"[convention]))
      reading.values[convention] = times_ten_to(power, minuses == 1 ? -*value : *value);
  }
  if (!reading.values[0] && !reading.values[1]) return std::nullopt;
  return reading;
}

}  // namespace hingewood::data
