#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

/// A thin layer over utf8proc. Text is UTF-8, and any byte that is not passes through.
namespace hingewood::text {

struct Character {
  static constexpr char32_t invalid = 0xFFFFFFFF;  ///< The code of a byte that is not UTF-8.

  char32_t code;
  std::string_view bytes;
};

std::vector<Character> characters(std::string_view text);

std::string utf8(char32_t code);

bool is_ascii(std::string_view text);

bool is_utf8(std::string_view text);

/// At most the first `bytes`, cut between characters.
std::string_view prefix(std::string_view text, std::size_t bytes);

/// The columns that a character takes on a terminal: 0, 1 or 2.
int width(char32_t code);

/// Case folded and in normal form KC. The dotted and dotless i of Turkish are i, as I is.
std::string case_folded(std::string_view text);

/// Appends the case-folded runs of two or more letters and digits. An ideograph is a word alone.
void append_words(std::string_view text, std::vector<std::string>& words);

/// In normal form D.
std::string decomposed(std::string_view text);

/// With ASCII for full-width forms and for every kind of space, and without invisible marks.
std::string narrowed(std::string_view text);

std::string upper(std::string_view text);

std::string lower(std::string_view text);

/// Whether normal form KC takes more from a character than its width, as from ² and ﬁ.
bool is_styled(char32_t code);

}  // namespace hingewood::text
