#include "data/cells/cell_reading.hpp"

#include "data/spelling.hpp"
#include "text/unicode.hpp"

namespace hingewood::data {

std::optional<CellReading> read_value(std::string_view text, Meaning meaning) {
  constexpr std::size_t longest = 400;  // The largest double has 309 digits.
  if (text.size() > longest) return std::nullopt;
  std::string narrow;
  if (!text::is_ascii(text)) text = narrow = text::narrowed(text);
  text = unpadded(text);
  if (meaning == Meaning::date) return read_date(text);
  if (meaning == Meaning::time) return read_time(text);
  if (auto reading = read_number(text)) return reading;
  const auto special = parse_cell(text);  // Infinity, which is refused later, by name.
  if (!special) return std::nullopt;
  return CellReading{.values = {special, special}};
}

std::optional<CellReading> read_value(std::string_view text) {
  for (const Meaning meaning : meanings) {
    if (auto reading = read_value(text, meaning)) return reading;
  }
  return std::nullopt;
}

std::string_view unpadded(std::string_view text) {
  const auto is_padding = [](char letter) {
    return letter == ' ' || letter == '\t' || letter == '\0';
  };
  for (std::size_t size = 0; size != text.size();) {
    while (!text.empty() && is_padding(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_padding(text.back())) text.remove_suffix(1);
    size = text.size();
    if (text.empty() || ((text.front() | text.back()) & 0x80) == 0) break;
    for (const std::string_view space : {"\u00a0", "\u202f", "\u2009"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

}  // namespace hingewood::data
