#include <algorithm>
#include <utility>

#include "hingewood/detail/render.hpp"
#include "hingewood/detail/summary.hpp"
#include "render/json_text.hpp"

namespace hingewood::render {
namespace {

Json rows_of(std::span<const double> values, std::size_t width) {
  Json rows = Json::array();
  for (; !values.empty(); values = values.subspan(width))
    rows.push_back(
        std::vector(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(width)));
  return rows;
}

/// Rows x entries, and x outputs where there are several.
Json nested(std::span<const double> values, const Explanation& explanation, std::size_t count) {
  const std::size_t outputs = explanation.output_names.size();
  Json rows = Json::array();
  for (std::size_t row = 0; row < count; ++row) {
    const std::size_t first = explanation.first_entry(row);
    const auto own =
        values.subspan(first * outputs, (explanation.first_entry(row + 1) - first) * outputs);
    rows.push_back(outputs == 1 ? Json(std::vector(own.begin(), own.end()))
                                : rows_of(own, outputs));
  }
  return rows;
}

/// Each kept column's cells, as the file spells them.
void add_kept(std::span<const Column> kept, Json& object) {
  for (const Column& column : kept) {
    Json& cells = object["kept"][column.name()];
    for (std::size_t row = 0; row < column.rows(); ++row) cells.push_back(column.text_at(row));
  }
}

}  // namespace

std::string as_json(const ExplainedRows& rows) {
  const Model& model = *rows.model;
  const Table& table = *rows.table;
  const Explanation& explanation = *rows.explanation;
  const Context& context = rows.context;
  const Summary summary = summarise(model);
  Json object = {{"rows", table.rows()},
                 {"row_numbers", rows.numbers},
                 {"method", explanation.method},
                 {"feature_names", explanation.feature_names},
                 {"output_names", explanation.output_names},
                 {"base_values", explanation.base_values},
                 {"values", nullptr},
                 {"errors", nullptr},
                 {"predictions", model.predict(table, context)}};
  if (const std::size_t targets = model.targets().size(); targets > 0) {
    const Json flat = std::exchange(object["predictions"], Json::array());
    for (std::size_t place = 0; place < flat.size(); ++place)
      object["predictions"][place / targets].push_back(flat[place]);
  }
  add_kept(table.source().verbatim, object);
  object["values"] = nested(explanation.values, explanation, table.rows());
  if (!explanation.errors.empty())
    object["errors"] = nested(explanation.errors, explanation, table.rows());
  for (std::size_t row = 0; row < table.rows() && explanation.is_sparse(); ++row) {
    Json& own = object["columns"].emplace_back(Json::array());
    for (std::size_t entry = explanation.first_entry(row); entry < explanation.first_entry(row + 1);
         ++entry)
      own.push_back(explanation.column_of(entry));
  }
  if (std::ranges::any_of(model.schema().features, &Feature::is_text)) {
    for (const auto& effects : word_effects(model, table, 10, context)) {
      Json& own = object["words"].emplace_back(Json::array());
      for (const auto& [column, word, values] : effects)
        own.push_back(
            {{"column", explanation.feature_names[column]}, {"word", word}, {"values", values}});
    }
  }
  if (summary.has_rules) object["paths"] = path_sentences(model, table, context);
  if (!summary.has_influential_rows) return dump(object);
  for (const auto& list : influential_rows(model, table, 5, context)) {
    Json& own = object["influential_rows"].emplace_back(Json::array());
    for (const Influence& each : list)
      own.push_back({{"row", each.row},
                     {"label", each.label},
                     {"weight", each.weight},
                     {"share", each.share}});
  }
  return dump(object);
}

std::string as_json(const WhatIfs& rows) {
  Json all = Json::array();
  for (std::size_t row = 0; row < rows.answers.size(); ++row) {
    const Counterfactual& found = rows.answers[row];
    Json object = {{"row", rows.numbers[row]},
                   {"prediction", found.from},
                   {"to", found.changes.empty() ? Json() : Json(found.to)},
                   {"exact", found.is_exact},
                   {"method", found.method},
                   {"changes", Json::array()}};
    for (const Change& change : found.changes)
      object["changes"].push_back(
          {{"column", change.name}, {"from", change.from}, {"to", change.to}});
    add_kept(rows.table->take({&row, 1}).source().verbatim, object);
    all.push_back(std::move(object));
  }
  return dump(all.size() == 1 ? all.front() : Json{{"counterfactuals", all}});
}

std::string as_json(const Importances& importances) {
  Json columns = Json::array();
  for (const Importance& each : importances.columns)
    columns.push_back({{"name", each.name}, {"importance", each.mean}, {"spread", each.spread}});
  const std::optional<Metric> metric = importances.columns.front().metric;
  return dump({{"rows", importances.rows},
               {"metric", metric ? Json(metric_name(*metric)) : Json()},
               {"columns", columns}});
}

std::string as_json(const ColumnEffect& column) {
  const Effect& effect = column.effect;
  return dump({{"name", effect.name},
               {"output_names", effect.output_names},
               {"points", effect.points},
               {"values", rows_of(effect.values, effect.output_names.size())}});
}

}  // namespace hingewood::render
