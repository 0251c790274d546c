#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>

namespace hingewood::io {

constexpr bool is_decimal_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Appends the digits at `next` to `number`, which may wrap round, and returns their end.
inline const char* append_digits(const char* next, const char* end, std::uint64_t& number) {
  for (; next != end && is_decimal_digit(*next); ++next) {
    number = (10 * number) + static_cast<std::uint64_t>(*next - '0');
  }
  return next;
}

/// `std::from_chars`, bit for bit, but faster for up to 15 digits with no exponent. Those and their
/// power of ten are exact as doubles, so one division rounds correctly. `places` gets the count of
/// digits after the point.
inline std::from_chars_result read_decimal(const char* begin, const char* end, double& number,
                                           std::size_t& places) {
  static constexpr std::array powers = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                        1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  static constexpr std::array signs = {1.0, -1.0};  // Signs are too random for a branch.
  const auto negative = static_cast<std::size_t>(begin != end && *begin == '-');
  std::uint64_t whole = 0;
  const char* next = append_digits(begin + negative, end, whole);
  std::size_t digits = static_cast<std::size_t>(next - begin) - negative;
  places = 0;
  if (next != end && *next == '.') {
    const char* fraction = next + 1;
    next = append_digits(fraction, end, whole);
    places = static_cast<std::size_t>(next - fraction);
    digits += places;
  }
  if (digits == 0 || digits >= powers.size() || (next != end && (*next | 0x20) == 'e')) {
    return std::from_chars(begin, end, number);
  }
  number = static_cast<double>(static_cast<std::int64_t>(whole)) / powers[places] * signs[negative];
  return {next, std::errc()};
}

inline std::from_chars_result read_decimal(const char* begin, const char* end, double& number) {
  std::size_t places = 0;
  return read_decimal(begin, end, number, places);
}

}  // namespace hingewood::io
