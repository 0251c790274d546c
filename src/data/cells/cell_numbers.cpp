#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "data/cells/cell_reading.hpp"
#include "data/spelling.hpp"

namespace hingewood::data {
namespace {

using namespace std::string_view_literals;

constexpr std::array wide_spaces = {"\u00a0"sv, "\u202f"sv, "\u2009"sv};
constexpr std::array group_marks = {" "sv, "'"sv, "\u2019"sv, "\u00a0"sv, "\u202f"sv, "\u2009"sv};
constexpr std::array minus_signs = {"-"sv, "\u2212"sv, "\u2013"sv};
constexpr std::array currencies = {"$"sv,   "€"sv,   "£"sv,   "¥"sv,   "₹"sv,  "₩"sv,
                                   "₽"sv,   "₺"sv,   "R$"sv,  "US$"sv, "C$"sv, "A$"sv,
                                   "CHF"sv, "EUR"sv, "USD"sv, "GBP"sv};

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
std::string hundredth_of(std::string_view exponent) {
  const double power = exponent.empty() ? 0 : parse_cell(exponent.substr(1)).value_or(0);
  return fmt::format("e{}", static_cast<int>(std::clamp(power, -9999.0, 9999.0)) - 2);
}

}  // namespace

std::string_view unpadded(std::string_view text) {
  const auto is_padding = [](char letter) {
    return letter == ' ' || letter == '\t' || letter == '\0';
  };
  for (std::size_t size = 0; size != text.size();) {
    while (!text.empty() && is_padding(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_padding(text.back())) text.remove_suffix(1);
    size = text.size();
    if (text.empty() || ((text.front() | text.back()) & 0x80) == 0) break;
    take_any(text, wide_spaces);
    for (const std::string_view space : wide_spaces) {
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::optional<CellReading> read_number(std::string_view text) {
  constexpr std::size_t longest = 400;
  if (text.size() > longest) return std::nullopt;
  CellReading reading;
  int minuses = 0;
  if (text.starts_with('(') && text.ends_with(')')) {
    text = unpadded(text.substr(1, text.size() - 2));
    ++minuses;
  }
  const auto take_sign = [&] {
    if (text.starts_with('+')) {
      text.remove_prefix(1);
    } else if (!take_any(text, minus_signs).empty()) {
      ++minuses;
    }
  };
  take_sign();
  if (reading.unit = take_any(text, currencies); !reading.unit.empty()) {
    text = unpadded(text);
    take_sign();
  }
  const std::string core = take_core(text);
  const std::string_view exponent = take_exponent(text);
  if (core.empty() || core.ends_with(',')) return std::nullopt;
  if (text == "-") take_sign();
  if (text = unpadded(text); !text.empty()) {
    constexpr std::size_t longest_unit = 12;
    if (!reading.unit.empty() || text.size() > longest_unit ||
        text.find_first_of("0123456789 .,:;+-()<>=*") != std::string_view::npos)
      return std::nullopt;
    reading.unit = text;
  }
  if (minuses > 1) return std::nullopt;
  for (const int convention : {0, 1}) {
    auto& value = reading.values[convention] = value_of(core, exponent, ".,"[convention]);
    if (value && reading.unit == "%" && std::isfinite(*value)) {
      const std::string plain = spell(*value);
      const std::size_t mark = std::min(plain.find('e'), plain.size());
      value =
          parse_cell(plain.substr(0, mark) + hundredth_of(std::string_view(plain).substr(mark)));
    }
    if (value && minuses == 1) value = -*value;
  }
  if (!reading.values[0] && !reading.values[1]) return std::nullopt;
  reading.needs_convention = core.find(',') != std::string::npos;
  return reading;
}

}  // namespace hingewood::data
