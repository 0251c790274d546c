// What a model makes of a text without one of its words.

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <utility>

#include "data/near_names.hpp"
#include "data/schema.hpp"
#include "hingewood/explain.hpp"
#include "text/unicode.hpp"

namespace hingewood {
namespace {

/// `columns` are the model's, with one row each.
void add_effects(const Model& model, std::vector<Column> columns, std::size_t column,
                 std::vector<WordEffect>& effects, const Context& context) {
  const Feature& feature = model.schema().features[column];
  std::vector<std::string> words;
  text::append_words(columns[column].text_at(0), words);
  std::erase_if(words, [&](const std::string& word) {
    return !std::ranges::binary_search(feature.categories, word);
  });
  std::set<std::string> left_out(words.begin(), words.end());
  left_out.insert("");  // The whole text comes first.
  std::vector<std::string> texts;
  for (const std::string& absent : left_out) {
    std::string& own = texts.emplace_back();
    for (const std::string& word : words) {
      if (word != absent) own.append(word).push_back(' ');
    }
  }
  for (Column& each : columns) each = each.take(std::vector<std::size_t>(texts.size()));
  columns[column] = Column::text(columns[column].name(), texts);
  const std::vector<double> found =
      outputs(model, Table(std::move(columns)), Decisions::per_class, context);
  const std::size_t count = found.size() / texts.size();
  std::size_t cell = count;
  for (left_out.erase(""); const std::string& word : left_out) {
    WordEffect& effect = effects.emplace_back(WordEffect{column, word, {}});
    for (std::size_t output = 0; output < count; ++output)
      effect.values.push_back(found[output] - found[cell++]);
  }
}

}  // namespace

std::vector<std::vector<WordEffect>> word_effects(const Model& model, const Table& table,
                                                  std::size_t most, const Context& context) {
  const Schema& schema = model.schema();
  std::vector<std::vector<WordEffect>> all(table.rows());
  if (!data::has_text(schema)) return all;
  const Context quiet = context.quiet();
  const Predictions predictions = model.predict_rows(table, {}, quiet);
  const auto places = data::match_names(data::column_names(schema), table.names());
  for (std::size_t row = 0; row < all.size(); ++row) {
    std::vector<Column> columns;
    for (std::size_t column = 0; column < schema.width; ++column) {
      const Column own = table.column_at(places[column].value_or(column));
      const std::string& name = schema.features[column].name;
      columns.push_back(own.kind() == ColumnKind::numeric
                            ? Column::numeric(name, {own.numbers()[row]}, own.notation())
                            : Column::text(name, std::vector{own.text_at(row)}));
    }
    for (std::size_t column = 0; column < schema.width; ++column) {
      if (data::is_text(schema, column)) add_effects(model, columns, column, all[row], quiet);
    }
    std::ranges::stable_sort(all[row], std::greater(), [&](const WordEffect& effect) {
      return std::abs(effect.values[effect.values.size() == 1 ? 0 : predictions.classes[row]]);
    });
    all[row].resize(std::min(all[row].size(), most));
  }
  return all;
}

}  // namespace hingewood
