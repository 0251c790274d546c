#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "data/spelling.hpp"

namespace hingewood::data {

/// These mean no value in any column of a file.
inline constexpr auto usual_missing_words = std::to_array<std::string_view>(
    {"?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N"});

/// Not "+", "<" or a currency sign, which say something.
inline constexpr std::string_view missing_marks = "*-.?#_/:()[] ";

/// Among numbers more cells do: marks alone, a word for no value in any case and with any marks,
/// and a spreadsheet's error in any language. Among categories "None" or "-" is one of them.
inline bool is_missing_number(std::string_view text) {
  static constexpr auto words =
      std::to_array<std::string_view>({"", "\u2013", "\u2014", "\u2026", "na", "<na>", "nan", "nat",
                                       "null", "\\n", "none", "nil", "missing"});
  constexpr std::size_t longest = 80;
  if (text.size() > longest || text.find_first_of("0123456789") == 0) return false;
  const auto is_ordinary = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= '1' && letter <= '9');
  };
  if (text.starts_with('#') && std::ranges::none_of(text, is_ordinary)) return true;  // #DIV/0!
  std::string word(text);
  std::erase_if(word, [](char letter) { return missing_marks.find(letter) != std::string::npos; });
  return std::ranges::any_of(words, [&](auto each) { return equal_ignoring_case(each, word); });
}

}  // namespace hingewood::data
