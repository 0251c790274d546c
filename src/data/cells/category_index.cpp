#include "data/cells/category_index.hpp"

#include <algorithm>
#include <array>

#include "data/cells/cell_reading.hpp"
#include "data/cells/missing_words.hpp"
#include "data/near_names.hpp"
#include "data/spelling.hpp"

namespace hingewood::data {
namespace {

int code_in(const auto& table, const auto& key) {
  const auto entry = table.find(key);
  return entry == table.end() ? CategoryIndex::unseen : entry->second;
}

}  // namespace

std::vector<std::string> missing_words_of(const Schema& schema, const Source& source) {
  std::vector<std::string> words(usual_missing_words.begin(), usual_missing_words.end());
  const auto apply = [&](const auto& choices) {
    words.insert(words.end(), choices.missing.begin(), choices.missing.end());
    for (const std::string& word : choices.not_missing) std::erase(words, word);
  };
  apply(schema);
  apply(source);
  return words;
}

std::vector<double> numbers_among(std::span<const std::string> words) {
  std::vector<double> numbers;
  for (const std::string& word : words) {
    if (const auto value = label_value(word)) numbers.push_back(static_cast<double>(*value));
  }
  return numbers;
}

CategoryIndex::CategoryIndex(std::span<const std::string> names,
                             std::span<const std::string> missing_words) {
  const auto each_name = [&](const auto& visit) {
    for (std::size_t code = 0; code < names.size(); ++code) {
      if (const auto name = unpadded(names[code]); !name.empty())
        visit(name, static_cast<int>(code));
    }
  };
  by_text_.emplace("", missing);
  // A name of model format 1 may be padded, and may differ from another in nothing else.
  for (std::size_t code = 0; code < names.size(); ++code)
    by_text_.emplace(names[code], static_cast<int>(code));
  each_name([&](std::string_view name, int code) {
    if (name.size() != names[code].size()) by_text_.emplace(name, code);
    if (int& entry = loose_entry(name, code); entry != code) entry = unseen;
  });
  for (const std::string& word : missing_words) {
    by_text_.emplace(word, missing);
    loose_entry(word, missing);
  }
  add_booleans(names);
  each_name([&](std::string_view name, int code) { add_instant(name, code); });
}

int& CategoryIndex::loose_entry(std::string_view text, int code) {
  const auto value = label_value(text);
  return value ? by_value_.try_emplace(*value, code).first->second
               : by_folded_.try_emplace(folded(text), code).first->second;
}

void CategoryIndex::add_booleans(std::span<const std::string> names) {
  constexpr std::array<std::array<const char*, 2>, 5> pairs = {
      {{"false", "true"}, {"no", "yes"}, {"f", "t"}, {"n", "y"}, {"0", "1"}}};
  const auto count = std::ranges::count_if(names, [](const auto& name) { return !name.empty(); });
  for (const auto& pair : pairs) {
    const std::array codes = {find(pair[0]), find(pair[1])};
    const auto found = std::ranges::count_if(codes, [](int code) { return code >= 0; });
    // Beside other categories, a letter or a digit is more likely a code than a truth.
    if (found != count && (found < 2 || pair[0][1] == '\0')) continue;
    for (const int truth : {0, 1}) {
      if (codes[truth] < 0) continue;
      loose_entry(pairs.front()[truth], codes[truth]);
      loose_entry(pairs.back()[truth], codes[truth]);
    }
  }
}

void CategoryIndex::add_instant(std::string_view name, int code) {
  if (name.front() < '0' || name.front() > '9') return;
  auto reading = read_date(name);
  if (!reading && name.find(':') != std::string_view::npos) reading = read_time(name);
  if (!reading || reading->is_ambiguous()) return;
  std::string text = Notation{reading->meaning}.spell(reading->value());
  if (label_value(text)) return;
  loose_entry(text, code);
  // Databases write the seconds, and some a midnight or the microseconds too.
  if (text.find(':') == std::string::npos) text += " 00:00";
  if (std::ranges::count(text, ':') == 1) text += ":00";
  loose_entry(text, code);
  if (text.find('.') == std::string::npos) text += '.';
  text.resize(text.find('.') + 7, '0');
  loose_entry(text, code);
}

int CategoryIndex::find(const std::string& text) const {
  if (const int code = code_in(by_text_, text); code != unseen) return code;
  const std::string bare(unpadded(text));
  if (const int code = code_in(by_text_, bare); code != unseen) return code;
  const auto value = label_value(bare);
  return value ? code_in(by_value_, *value) : code_in(by_folded_, folded(bare));
}

}  // namespace hingewood::data
