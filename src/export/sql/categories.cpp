// SQL itself ignores case and padding where it can, and a list names the other spellings. The
// index says which category each of them is, so that the rule stays the library's.

#include <algorithm>
#include <map>
#include <set>

#include "data/cells/cell_reading.hpp"
#include "data/near_names.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"
#include "export/spellings.hpp"
#include "export/sql/columns.hpp"
#include "export/sql/text.hpp"
#include "text/unicode.hpp"

namespace hingewood::exporting {
namespace {

using Codes = std::map<std::string, int>;

/// A text in the usual cases, since SQLite's LOWER knows only ASCII.
std::vector<std::string> cases_of(const std::string& text) {
  std::string small = text::lower(text);
  if (const std::string_view sigma = "σ"; small.ends_with(sigma))
    small.replace(small.size() - sigma.size(), sigma.size(), "ς");
  std::string title;
  std::string sentence;
  for (const text::Character& letter : text::characters(small)) {
    const std::string same(letter.bytes);
    const bool starts_word = title.empty() || title.ends_with(' ') || title.ends_with('-');
    title += starts_word ? text::upper(same) : same;
    sentence += sentence.empty() ? text::upper(same) : same;
  }
  return {text, small, text::upper(text), title, sentence};
}

Codes listed_spellings(const data::CategoryIndex& index, const Spellings& tables) {
  Codes spellings = tables.by_text;
  const auto add = [&](const std::string& text) {
    if (const int code = index.find(text); code != data::CategoryIndex::unseen)
      spellings[text] = code;
  };
  for (const auto& [value, code] : tables.by_value) {
    add(data::spell(value));
    add(data::spell(value) + ".0");
  }
  for (const Codes* table : {&tables.by_text, &tables.by_folded}) {
    for (const auto& [name, code] : *table) {
      if (table == &tables.by_text && text::is_ascii(name)) continue;
      for (const std::string& form : cases_of(name)) {
        add(form);
        add(text::decomposed(form));
      }
    }
  }
  return spellings;
}

std::string without_stops(const std::string& text) {
  const std::string_view bare = data::unpadded(text);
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
  return text::is_ascii(text) ? literal : "LOWER(" + literal + ")";
}

SqlCategories by_text(const std::string& name, std::size_t count, const Codes& spellings) {
  const bool loose = keeps_apart(
      spellings, [](const std::string& text) { return data::folded(without_stops(text)); });
  const bool trims = keeps_apart(
      spellings, [](const std::string& text) { return std::string(data::unpadded(text)); });
  SqlCategories column = {trims ? sql_unpadded(name) : sql_as_text(name)};
  if (loose) column.key = fmt::format("LOWER(RTRIM({}, '.'))", column.key);
  column.literals.resize(count);
  std::vector<std::string> missing;
  std::set<std::string> seen;
  for (const auto& [text, code] : spellings) {
    const std::string literal =
        loose ? lower_literal(text)
              : sql_quoted(trims ? data::unpadded(text) : std::string_view(text));
    if (!seen.insert(literal).second) continue;
    (code == data::CategoryIndex::missing ? missing : column.literals[code]).push_back(literal);
  }
  column.is_missing = fmt::format("COALESCE({}, '') IN {}", column.key, sql_list(missing));
  return column;
}

}  // namespace

SqlCategories sql_categories(const Schema& schema, std::size_t column) {
  const auto names = data::category_names(schema.features[column]);
  const data::CategoryIndex index(names, data::missing_words_of(schema));
  const Spellings tables(index);
  const std::string name = sql_column(schema, column);
  SqlCategories found = by_text(name, names.size(), listed_spellings(index, tables));
  const std::string& title = schema.features[column].name;
  found.is_absent = index.find(title) == data::CategoryIndex::unseen
                        ? fmt::format("{} = {}", sql_as_text(name), sql_quoted(title))
                        : "1 = 0";

  // Numbers are compared as such, whether the database holds 7, 7.00 or '007'.
  const bool are_numbers = std::ranges::all_of(names, [&](const std::string& text) {
    const auto value = data::label_value(text);
    return text.empty() || (value && tables.by_value.contains(static_cast<double>(*value)));
  });
  if (!are_numbers) return found;
  found.key = sql_plain_number(name, index.find("true") >= 0 || index.find("false") >= 0);
  found.literals.assign(names.size(), {});
  for (const auto& [value, code] : tables.by_value) {
    if (code != data::CategoryIndex::missing) found.literals[code].push_back(sql_number(value));
  }
  return found;
}

}  // namespace hingewood::exporting
