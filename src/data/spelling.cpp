#include "data/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <system_error>

#include "core/parse_number.hpp"
#include "data/near_names.hpp"

namespace hingewood::data {
namespace {

/// Whether a number that no double can hold is too large rather than too small.
bool overflows(std::string_view text) {
  const std::size_t mark = std::min(text.find_first_of("eE"), text.size());
  const std::string_view digits = text.substr(0, mark);
  const auto point = static_cast<double>(std::min(digits.find('.'), digits.size()));
  const auto leading = static_cast<double>(digits.find_first_of("123456789"));
  if (mark == text.size()) return point > leading;
  const std::string_view exponent = text.substr(mark + 1);
  const auto power = parse_number<double>(exponent);
  return power ? point - leading + *power > 0 : !exponent.starts_with('-');
}

char lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

}  // namespace

std::optional<double> parse_cell(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const char* begin = text.data();
  const char* end = begin + text.size();
  const auto [stop, status] = std::from_chars(begin, end, number);
  if (stop != end || status == std::errc::invalid_argument) return std::nullopt;
  if (status == std::errc()) return number;
  const double size = overflows(text) ? std::numeric_limits<double>::infinity() : 0;
  return text.starts_with('-') ? -size : size;
}

std::string spell(double number) { return fmt::format("{}", number == 0 ? 0.0 : number); }

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, lower, lower);
}

std::optional<long double> label_value(std::string_view text) {
  if (const auto whole = parse_number<std::int64_t>(text)) return static_cast<long double>(*whole);
  const auto number = parse_number<double>(text);
  if (!number || !std::isfinite(*number)) return std::nullopt;
  return *number;
}

SpellingIndex::SpellingIndex(std::span<const std::string> names) {
  for (std::size_t index = 0; index < names.size(); ++index) {
    by_text_.emplace(names[index], index);
    if (const auto value = label_value(names[index])) {
      const auto [entry, fresh] = by_value_.emplace(*value, index);
      if (!fresh) entry->second.reset();
    } else if (const auto [entry, fresh] = by_folded_.emplace(folded(names[index]), index);
               !fresh) {
      entry->second.reset();
    }
  }
}

std::optional<std::size_t> SpellingIndex::find(std::string_view text) const {
  if (const auto entry = by_text_.find(text); entry != by_text_.end()) return entry->second;
  const auto value = label_value(text);
  if (!value) {
    const auto entry = by_folded_.find(folded(text));
    return entry == by_folded_.end() ? std::nullopt : entry->second;
  }
  const auto entry = by_value_.find(*value);
  return entry == by_value_.end() ? std::nullopt : entry->second;
}

}  // namespace hingewood::data
