#include "export/spellings.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "data/missing_words.hpp"
#include "data/near_names.hpp"
#include "data/schema.hpp"

namespace hingewood {
namespace {

/// Of a character from U+0080 to U+FFFF.
std::string utf8(char32_t letter) {
  const auto byte = [&](unsigned lead, unsigned shift) {
    return static_cast<char>(lead | ((letter >> shift) & 0x3FU));
  };
  if (letter < 0x800) return {byte(0xC0, 6), byte(0x80, 0)};
  return {byte(0xE0, 12), byte(0x80, 6), byte(0x80, 0)};
}

}  // namespace

Spellings::Spellings(const CategoryIndex& index)
    : by_text(index.by_text().begin(), index.by_text().end()) {
  for (const auto& [value, code] : index.by_value()) {
    if (code != CategoryIndex::unseen && std::abs(value) < 0x1p53L)
      by_value.emplace(static_cast<double>(value), code);
  }
  for (const auto& [text, code] : index.by_folded()) {
    if (code != CategoryIndex::unseen) by_folded.emplace(text, code);
  }
}

std::map<std::string, std::string> character_folds(const Schema& schema) {
  std::string known;
  for (const Feature& feature : schema.features) {
    for (const std::string& name : category_names(feature)) known += folded(name);
  }
  std::map<std::string, std::string> folds;
  const auto add = [&](const std::string& text) {
    std::string plain = folded(text);
    if (plain != text && plain.size() <= 2 && known.find(plain) != std::string::npos)
      folds.emplace(text, std::move(plain));
  };
  for (char32_t letter = 0x80; letter < 0x800; ++letter) add(utf8(letter));
  for (char32_t wide = 0xFF01; wide <= 0xFF5E; ++wide) add(utf8(wide));
  for (char base = 'A'; base <= 'z'; ++base) {
    for (char32_t accent = 0x300; accent < 0x370; ++accent) add(base + utf8(accent));
  }
  return folds;
}

std::vector<std::string> missing_number_words(const Schema& schema) {
  std::set<std::string> words = {"",        "-",       "--",    "\u2013", "\u2014",  ".",
                                 "..",      "none",    "nil",   "n.a.",   "missing", "-nan",
                                 "#div/0!", "#value!", "#ref!", "#num!",  "#name?",  "#null!"};
  for (const std::string_view word : usual_missing_words) words.insert(ascii_lower(word));
  for (const std::string& word : schema.missing) words.insert(ascii_lower(word));
  return {words.begin(), words.end()};
}

std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

}  // namespace hingewood
