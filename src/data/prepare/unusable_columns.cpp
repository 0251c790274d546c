#include "data/prepare/unusable_columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "data/near_names.hpp"
#include "data/words.hpp"

namespace hingewood::data {
namespace {

/// In fewer rows, ordinary values are often all distinct, so only a name can mark an identifier.
constexpr std::size_t enough_rows = 20;

constexpr auto identifier_words = std::to_array<std::string_view>(
    {"id", "uid", "uuid", "guid", "identifier", "rownum", "rownames", "unnamed"});
/// Alone these name an identifier, but "price index" and "atomic number" are quantities.
constexpr auto numbering_words =
    std::to_array<std::string_view>({"index", "idx", "key", "no", "nr", "num", "number", "row"});
constexpr auto numbered_things = std::to_array<std::string_view>(
    {"account", "case",   "client",    "customer", "employee", "invoice",     "item",
     "member",  "order",  "passenger", "patient",  "product",  "record",      "row",
     "sample",  "serial", "student",   "subject",  "ticket",   "transaction", "user"});
/// Quantities that often count up from the first row.
constexpr auto counting_words = std::to_array<std::string_view>(
    {"age",    "count", "day",    "depth", "distance", "dose",    "epoch", "hour",
     "length", "level", "minute", "month", "period",   "quarter", "rank",  "second",
     "size",   "step",  "t",      "time",  "week",     "x",       "y",     "year"});

bool is_among(std::span<const std::string_view> words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

/// "PassengerId" and "passenger_id" both give "passenger" and "id".
std::vector<std::string> words_of(std::string_view name) {
  const auto is_lower = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  const auto is_upper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  std::vector<std::string> words(1);
  char previous = ' ';
  for (const char letter : name) {
    const bool is_letter = is_lower(letter) || is_upper(letter) || (letter & 0x80) != 0;
    if (!is_letter || (is_upper(letter) && is_lower(previous))) words.emplace_back();
    if (is_letter) words.back() += letter;
    previous = letter;
  }
  std::erase(words, "");
  for (std::string& word : words) word = folded(word);
  return words;
}

bool is_named_as_identifier(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  if (words.empty()) return name == "#";
  const std::string_view last = words.back();
  if (is_among(identifier_words, words.front()) || is_among(identifier_words, last)) return true;
  if (last.ends_with("id") && is_among(numbered_things, last.substr(0, last.size() - 2)))
    return true;
  return is_among(numbering_words, last) &&
         (words.size() == 1 || is_among(numbered_things, words[words.size() - 2]));
}

bool is_named_as_quantity(std::string_view name) {
  return std::ranges::any_of(words_of(name), [](std::string_view word) {
    if (word.ends_with('s')) word.remove_suffix(1);
    return is_among(counting_words, word);
  });
}

bool counts_rows(std::span<const double> numbers) {
  const auto breaks = [](double before, double after) { return after != before + 1; };
  return numbers.size() >= enough_rows && (numbers.front() == 0 || numbers.front() == 1) &&
         std::ranges::adjacent_find(numbers, breaks) == numbers.end();
}

bool are_distinct_and_whole(std::span<const double> numbers) {
  std::vector<double> given(numbers.begin(), numbers.end());
  std::erase_if(given, [](double value) { return std::isnan(value); });
  std::ranges::sort(given);
  return given.size() > 2 && std::ranges::adjacent_find(given) == given.end() &&
         std::ranges::all_of(given, [](double value) { return std::fmod(value, 1) == 0; });
}

std::string numeric_reason(const Column& column, bool is_named) {
  if (column.notation().meaning != Meaning::number || !column.notation().unit.empty()) return "";
  if (counts_rows(column.numbers()) && (is_named || !is_named_as_quantity(column.name())))
    return "a row number";
  return is_named && are_distinct_and_whole(column.numbers()) ? "an identifier" : "";
}

std::string categorical_reason(const Column& column, bool is_named, bool one_hot) {
  std::vector<bool> seen(column.categories().size());
  std::size_t cells = 0;
  for (const std::int32_t code : column.codes()) {
    if (code == Column::missing_code || column.categories()[code].empty()) continue;
    seen[code] = true;
    ++cells;
  }
  const auto distinct = static_cast<std::size_t>(std::count(seen.begin(), seen.end(), true));
  const bool is_nearly_unique = (is_named && cells > 2 && distinct == cells) ||
                                (cells >= enough_rows && 10 * distinct >= 9 * cells) ||
                                (distinct > 100 && 2 * distinct > cells);
  if (is_nearly_unique)
    return fmt::format("an identifier or free text ({} values in {} cells)", distinct, cells);
  if (one_hot && distinct > 1000 && 20 * distinct > cells)
    return fmt::format("too varied for an SVM ({} categories in {} cells)", distinct, cells);
  return "";
}

bool is_empty(const Column& column) {
  return std::ranges::all_of(column.numbers(), [](double value) { return std::isnan(value); }) &&
         std::ranges::all_of(column.codes(), [&](std::int32_t code) {
           return code == Column::missing_code || column.categories()[code].empty();
         });
}

}  // namespace

std::vector<UnusableColumn> unusable_columns(const Table& features,
                                             std::span<const std::string> kept_columns,
                                             bool one_hot) {
  const auto& layout = features.source().layout;
  std::vector<UnusableColumn> unusable;
  std::vector<UnusableColumn> empty;
  for (std::size_t position = 0; position < features.columns().size(); ++position) {
    const Column& column = features.columns()[position];
    if (std::ranges::count(kept_columns, column.name()) > 0) continue;
    if (one_hot && holds_sentences(column)) continue;
    if (is_empty(column)) {
      empty.push_back({position, "empty"});
      unusable.push_back(empty.back());
      continue;
    }
    // pandas and R write their index first, under no name.
    const bool is_index = column.name() == "column1" && layout && layout->has_header &&
                          std::ranges::count(features.names(), "column2") == 0;
    const bool is_named = is_index || is_named_as_identifier(column.name());
    std::string reason = column.kind() == ColumnKind::numeric
                             ? numeric_reason(column, is_named)
                             : categorical_reason(column, is_named, one_hot);
    if (!reason.empty()) unusable.push_back({position, std::move(reason)});
  }
  if (unusable.size() < features.width()) return unusable;
  return empty.size() < features.width() ? empty : std::vector<UnusableColumn>();
}

}  // namespace hingewood::data
