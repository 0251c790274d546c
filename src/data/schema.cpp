#include "data/schema.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include "core/fail.hpp"
#include "data/category_coder.hpp"
#include "data/spelling.hpp"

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
                   .first_index = features.source().first_index};
  for (const std::string& name : features.names()) schema.features.push_back({.name = name});
  for (const std::string& name : categorical) {
    schema.features[features.position(name)].kind = ColumnKind::categorical;
  }
  for (std::size_t index = 0; index < schema.features.size(); ++index) {
    Feature& feature = schema.features[index];
    if (features.block() == nullptr && feature.kind == ColumnKind::numeric) {
      feature.kind = features.columns()[index].kind();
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

Column as_numeric(const Column& column, const Table& table) {
  if (column.kind() == ColumnKind::numeric) return column;
  constexpr double missing = std::numeric_limits<double>::quiet_NaN();
  std::vector<std::optional<double>> values = {missing};
  for (const std::string& text : column.categories()) {
    values.push_back(text.empty() ? missing : parse_cell(text));
  }
  std::vector<double> numbers(column.rows());
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    const auto value = values[static_cast<std::size_t>(column.codes()[row] - Column::missing_code)];
    if (!value) {
      fail("{}, column {}: {} is not a number; correct it, or leave the cell empty",
           table.place(row), quote(column.name()), quote(column.text_at(row)));
    }
    numbers[row] = *value;
  }
  return Column::numeric(column.name(), std::move(numbers));
}

}  // namespace hingewood
