#include "export/spellings.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "data/cells/missing_words.hpp"
#include "data/near_names.hpp"
#include "data/schema.hpp"
#include "text/unicode.hpp"

namespace hingewood::exporting {

Spellings::Spellings(const data::CategoryIndex& index)
    : by_text(index.by_text().begin(), index.by_text().end()) {
  for (const auto& [value, code] : index.by_value()) {
    if (code != data::CategoryIndex::unseen && std::abs(value) < 0x1p53L)
      by_value.emplace(static_cast<double>(value), code);
  }
  for (const auto& [text, code] : index.by_folded()) {
    if (code != data::CategoryIndex::unseen) by_folded.emplace(text, code);
  }
}

std::map<std::string, std::string> character_folds(const Schema& schema) {
  std::string known;
  std::set<char32_t> written;
  for (const Feature& feature : schema.features) {
    for (const std::string& name : data::category_names(feature)) {
      known += data::folded(name);
      for (const text::Character& letter : text::characters(name)) written.insert(letter.code);
    }
  }
  std::set<std::string_view> letters;
  for (const text::Character& letter : text::characters(known)) letters.insert(letter.bytes);

  std::map<std::string, std::string> folds;
  const auto add = [&](char32_t code) {
    const std::string letter = text::utf8(code);
    const std::string plain = data::folded(letter);
    const bool is_several = plain != letter && text::characters(plain).size() > 1;
    if (is_several ? known.find(plain) == std::string::npos : !letters.contains(plain)) return;
    const std::string parts = text::decomposed(letter);
    for (const std::string& form :
         {letter, text::upper(letter), parts, text::upper(parts), text::lower(parts)}) {
      if (form != plain && !text::is_ascii(form) && data::folded(form) == plain)
        folds.emplace(form, plain);
    }
  };
  // Every letter has a dozen styled forms, which would make each export several times as long.
  for (char32_t code = 0x80; code < 0x10000 && !known.empty(); ++code) {
    if (!text::is_styled(code)) add(code);
  }
  written.erase(text::Character::invalid);
  std::ranges::for_each(written, add);
  return folds;
}

std::vector<std::string> missing_number_words(const Schema& schema) {
  std::set<std::string> words = {"\u2013",  "\u2014", "none",    "nil",     "n.a.",
                                 "missing", "-nan",   "#div/0!", "#value!", "#ref!",
                                 "#num!",   "#name?", "#null!"};
  for (const std::string_view word : data::usual_missing_words) words.insert(ascii_lower(word));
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

}  // namespace hingewood::exporting
