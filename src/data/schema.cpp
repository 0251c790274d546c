#include "data/schema.hpp"

#include <algorithm>

#include "data/category_coder.hpp"
#include "data/column_reading.hpp"

namespace hingewood {
namespace {

std::vector<std::string> vocabulary(const Column& column, std::span<const double> weights) {
  std::vector<std::string> categories;
  std::vector<bool> seen(column.categories().size() + 1);
  for (std::size_t row = 0; row < column.rows(); ++row) {
    const auto slot = static_cast<std::size_t>(column.codes()[row] - Column::missing_code);
    if (seen[slot] || (!weights.empty() && weights[row] == 0)) continue;
    seen[slot] = true;
    categories.push_back(column.text_at(row));
  }
  std::ranges::sort(categories);
  categories.erase(std::unique(categories.begin(), categories.end()), categories.end());
  return categories;
}

}  // namespace

Schema fit_schema(const Table& features, std::span<const std::string> categorical,
                  std::span<const double> weights) {
  Schema schema = {.format = features.format(),
                   .width = features.width(),
                   .first_index = features.source().first_index,
                   .missing = features.source().missing,
                   .not_missing = features.source().not_missing};
  for (const std::string& name : features.names()) schema.features.push_back({.name = name});
  for (const std::string& name : categorical) {
    schema.features[features.position(name)].kind = ColumnKind::categorical;
  }
  for (std::size_t index = 0; index < schema.features.size(); ++index) {
    Feature& feature = schema.features[index];
    if (features.block() == nullptr && feature.kind == ColumnKind::numeric) {
      feature.kind = features.columns()[index].kind();
      feature.notation = features.columns()[index].notation();
    }
    if (feature.kind == ColumnKind::categorical) {
      feature.categories = vocabulary(as_categorical(features.column_at(index)), weights);
    }
  }
  return schema;
}

bool has_categories(const Schema& schema) {
  return std::ranges::any_of(schema.features, [](const Feature& feature) {
    return feature.kind == ColumnKind::categorical;
  });
}

std::size_t encoded_width(const Schema& schema) {
  std::size_t width = schema.width;
  for (const Feature& feature : schema.features) {
    if (feature.kind == ColumnKind::categorical) width = width - 1 + feature.categories.size();
  }
  return width;
}

Column as_numeric(const Column& column, const Table& table, const Notation* trained) {
  const Place place = [&](std::size_t row) { return table.place(row); };
  if (column.kind() == ColumnKind::categorical) {
    const ColumnReading reading(column, {}, place);
    return reading.numbers(trained, {});
  }
  // An array has no way to say that it holds dates.
  if (trained != nullptr && table.block() == nullptr) require_meaning(column, *trained, place);
  return column;
}

}  // namespace hingewood
