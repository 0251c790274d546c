#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "data/spelling.hpp"

namespace hingewood::data {

/// These mean no value in any column of a file.
inline constexpr auto usual_missing_words = std::to_array<std::string_view>(
    {"?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N"});

/// Among numbers, more words do, and in any case. Among categories "None" or "-" is one of them.
inline bool is_missing_number(std::string_view text) {
  static constexpr auto more = std::to_array<std::string_view>(
      {"", "-", "--", "\u2013", "\u2014", ".", "..", "none", "nil", "n.a.", "missing", "-nan",
       "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"});
  if (!text.empty() && text.front() >= '0' && text.front() <= '9') return false;
  const auto is_same = [&](std::string_view word) { return equal_ignoring_case(word, text); };
  return std::ranges::any_of(more, is_same) || std::ranges::any_of(usual_missing_words, is_same);
}

}  // namespace hingewood::data
