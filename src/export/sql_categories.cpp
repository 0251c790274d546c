// SQL forgives what it can in its own words, and a list names the other spellings. The index says
// which category each of them is, so that the rule stays the library's.

#include "export/sql_categories.hpp"

#include <algorithm>
#include <set>

#include "data/cell_reading.hpp"
#include "data/near_names.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"
#include "export/spellings.hpp"
#include "export/sql_numbers.hpp"
#include "export/sql_text.hpp"

namespace hingewood {
namespace {

using Folds = std::map<std::string, std::string>;
using Codes = std::map<std::string, int>;

/// Writes `folded` text in the usual other ways, since SQLite's LOWER knows only ASCII.
class Variants {
 public:
  explicit Variants(const Folds& folds) {
    for (char letter = 'a'; letter <= 'z'; ++letter)
      capitals_.emplace(std::string(1, letter),
                        std::string(1, static_cast<char>(letter - 'a' + 'A')));
    for (const auto& [from, to] : folds) {
      if (to.size() == 2) (from.size() == 2 ? capitals_ : decomposed_)[to] = from;
    }
  }

  [[nodiscard]] std::vector<std::string> of(const std::string& text) const {
    std::string upper;
    std::string title;
    std::string sentence;
    std::string decomposed;
    for (std::size_t place = 0; place < text.size();) {
      const std::string letter = text.substr(place, (text[place] & 0xE0) == 0xC0 ? 2 : 1);
      const std::string capital = changed(capitals_, letter);
      upper += capital;
      title += place == 0 || text[place - 1] == ' ' || text[place - 1] == '-' ? capital : letter;
      sentence += place == 0 ? capital : letter;
      decomposed += changed(decomposed_, letter);
      place += letter.size();
    }
    return {text, upper, title, sentence, decomposed};
  }

 private:
  static std::string changed(const Folds& table, const std::string& letter) {
    const auto entry = table.find(letter);
    return entry == table.end() ? letter : entry->second;
  }

  Folds capitals_;
  Folds decomposed_;
};

Codes listed_spellings(const CategoryIndex& index, const Spellings& tables, const Folds& folds) {
  Codes spellings = tables.by_text;
  const auto add = [&](const std::string& text) {
    if (const int code = index.find(text); code != CategoryIndex::unseen) spellings[text] = code;
  };
  for (const auto& [value, code] : tables.by_value) {
    add(spell(value));
    add(spell(value) + ".0");
  }
  const Variants variants(folds);
  for (const auto& [text, code] : tables.by_folded) std::ranges::for_each(variants.of(text), add);
  return spellings;
}

std::string without_stops(const std::string& text) {
  const std::string_view bare = unpadded(text);
  return std::string(bare.substr(0, bare.find_last_not_of('.') + 1));
}

/// Whether spellings with the same `key` always are the same category.
bool keeps_apart(const Codes& spellings, const auto& key) {
  Codes codes;
  return std::ranges::all_of(spellings, [&](const auto& entry) {
    return codes.emplace(key(entry.first), entry.second).first->second == entry.second;
  });
}

std::string lower_literal(const std::string& text) {
  const std::string literal = sql_quoted(ascii_lower(without_stops(text)));
  const bool is_ascii = std::ranges::none_of(text, [](char byte) { return (byte & 0x80) != 0; });
  return is_ascii ? literal : "LOWER(" + literal + ")";
}

SqlCategories by_text(const std::string& name, std::size_t count, const Codes& spellings) {
  const bool loose =
      keeps_apart(spellings, [](const std::string& text) { return folded(without_stops(text)); });
  const bool trims =
      keeps_apart(spellings, [](const std::string& text) { return std::string(unpadded(text)); });
  SqlCategories column = {trims ? sql_unpadded(name) : sql_as_text(name)};
  if (loose) column.key = fmt::format("LOWER(RTRIM({}, '.'))", column.key);
  column.literals.resize(count);
  std::vector<std::string> missing;
  std::set<std::string> seen;
  for (const auto& [text, code] : spellings) {
    const std::string literal =
        loose ? lower_literal(text) : sql_quoted(trims ? unpadded(text) : std::string_view(text));
    if (!seen.insert(literal).second) continue;
    (code == CategoryIndex::missing ? missing : column.literals[code]).push_back(literal);
  }
  column.is_missing = fmt::format("COALESCE({}, '') IN {}", column.key, sql_list(missing));
  return column;
}

}  // namespace

SqlCategories sql_categories(const Schema& schema, std::size_t column, const Folds& folds) {
  const auto names = category_names(schema.features[column]);
  const CategoryIndex index(names, missing_words_of(schema));
  const Spellings tables(index);
  const std::string name = sql_column(schema, column);
  SqlCategories found = by_text(name, names.size(), listed_spellings(index, tables, folds));

  // Numbers are compared as such, whether the database holds 7, 7.00 or '007'.
  const bool are_numbers = std::ranges::all_of(names, [&](const std::string& text) {
    const auto value = label_value(text);
    return text.empty() || (value && tables.by_value.contains(static_cast<double>(*value)));
  });
  if (!are_numbers) return found;
  found.key = sql_plain_number(name, index.find("true") >= 0 || index.find("false") >= 0);
  found.literals.assign(names.size(), {});
  for (const auto& [value, code] : tables.by_value) {
    if (code != CategoryIndex::missing) found.literals[code].push_back(sql_number(value));
  }
  return found;
}

}  // namespace hingewood
