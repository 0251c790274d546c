#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace hingewood::io {

constexpr bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
constexpr bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

/// Removes the LF, CR or CR LF that `text` starts with, if any.
constexpr void skip_line_end(std::string_view& text) {
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
}

/// CR LF counts once.
inline std::size_t count_line_ends(std::string_view text) {
  std::size_t count = 0;
  // Sums that fit in a byte vectorise, so short lines cost no more than long ones.
  for (std::size_t start = 0; start < text.size(); start += 240) {
    std::uint8_t part = 0;
    for (const char letter : text.substr(start, 240)) part += letter == '\n' ? 1 : 0;
    count += part;
  }
  for (auto place = text.find('\r'); place != std::string_view::npos;
       place = text.find('\r', place + 1)) {
    count += text.substr(place + 1).starts_with('\n') ? 0 : 1;
  }
  return count;
}

/// Where the first line that ends at or after `place` is over, or the size of the text.
constexpr std::size_t next_line_start(std::string_view text, std::size_t place) {
  while (place < text.size() && !is_line_end(text[place])) ++place;
  if (place >= text.size()) return text.size();
  return place + (text.substr(place).starts_with("\r\n") ? 2 : 1);
}

/// Where the last line of `text` starts. `find_last_of` takes many times as long.
constexpr std::size_t last_line_start(std::string_view text) {
  std::size_t place = text.size();
  while (place > 0 && !is_line_end(text[place - 1])) --place;
  return place;
}

/// Removes the first line from `text` and returns it without its ending.
constexpr std::string_view take_line(std::string_view& text) {
  std::size_t length = 0;
  while (length < text.size() && !is_line_end(text[length])) ++length;
  const std::string_view line = text.substr(0, length);
  text.remove_prefix(length);
  skip_line_end(text);
  return line;
}

/// Removes the first word from `line` and returns it; empty if there is none.
constexpr std::string_view take_word(std::string_view& line) {
  while (!line.empty() && is_blank(line.front())) line.remove_prefix(1);
  std::size_t length = 0;
  while (length < line.size() && !is_blank(line[length])) ++length;
  const std::string_view word = line.substr(0, length);
  line.remove_prefix(length);
  return word;
}

}  // namespace hingewood::io
