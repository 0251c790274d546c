#pragma once

#include <charconv>
#include <optional>
#include <string_view>
#include <system_error>

namespace hingewood::inline core {

/// The number that the whole of `text` spells, in any locale. A leading plus sign is allowed.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const char* begin = text.data();
  const char* end = begin + text.size();
  const auto [stop, status] = std::from_chars(begin, end, number);
  if (status != std::errc() || stop != end) return std::nullopt;
  return number;
}

}  // namespace hingewood::inline core
