#include "data/schema.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "data/cells/category_coder.hpp"
#include "data/cells/column_reading.hpp"
#include "data/cells/missing_words.hpp"
#include "data/finite.hpp"
#include "data/words.hpp"
#include "text/messages.hpp"

namespace hingewood::data {
namespace {

std::vector<std::string> vocabulary(const Column& column, std::span<const double> weights) {
  std::vector<std::string> categories;
  std::vector<bool> seen(column.categories().size() + 1);
  for (std::size_t row = 0; row < column.rows(); ++row) {
    const auto slot = static_cast<std::size_t>(column.codes()[row] - Column::missing_code);
    if (seen[slot] || (!weights.empty() && weights[row] == 0)) continue;
    seen[slot] = true;
    categories.emplace_back(unpadded(column.text_at(row)));
  }
  std::ranges::sort(categories);
  categories.erase(std::unique(categories.begin(), categories.end()), categories.end());
  return categories;
}

/// Those that lack over a tenth of their values. A sample tells that, and spares the fit a pass.
std::vector<std::size_t> incomplete_columns(const Table& features) {
  if (features.block() != nullptr && features.block()->is_sparse()) return {};
  const std::size_t rows = std::min<std::size_t>(features.rows(), 200);
  std::vector<std::size_t> gaps(features.width());
  for (std::size_t sampled = 0; sampled < rows; ++sampled) {
    const std::size_t row = sampled * features.rows() / rows;
    if (features.block() != nullptr) {
      features.block()->visit([&](const auto& view) {
        if (simd::vectorised([&] { return rows_are_finite(view, row, row + 1); })) return;
        view.for_each_stored(row, [&](std::size_t column, double value) {
          gaps[column] += std::isnan(value) ? 1 : 0;
        });
      });
    }
    for (std::size_t column = 0; column < features.columns().size(); ++column) {
      const Column& own = features.columns()[column];
      const bool is_gap = own.kind() == ColumnKind::numeric ? std::isnan(own.numbers()[row])
                                                            : unpadded(own.text_at(row)).empty();
      gaps[column] += is_gap ? 1 : 0;
    }
  }
  std::vector<std::size_t> found;
  for (std::size_t column = 0; column < gaps.size(); ++column) {
    if (10 * gaps[column] > rows) found.push_back(column);
  }
  return found;
}

}  // namespace

Schema fit_schema(const Table& features, std::span<const std::string> categorical,
                  std::span<const double> weights, std::span<const std::string> as_words) {
  Schema schema = {.format = features.format(),
                   .width = features.width(),
                   .first_index = features.source().first_index,
                   .missing = features.source().missing,
                   .not_missing = features.source().not_missing,
                   .incomplete_columns = incomplete_columns(features)};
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
    if (std::ranges::count(as_words, feature.name) > 0) {
      fit_vocabulary(feature, as_categorical(features.column_at(index)), weights);
    } else if (feature.kind == ColumnKind::categorical) {
      feature.categories = vocabulary(as_categorical(features.column_at(index)), weights);
    }
  }
  return schema;
}

std::vector<std::string> column_names(const Schema& schema) {
  std::vector<std::string> names(schema.features.size());
  std::ranges::transform(schema.features, names.begin(), &Feature::name);
  return names;
}

bool is_category(const Schema& schema, std::string_view cell) {
  return std::ranges::any_of(schema.features, [&](const Feature& feature) {
    return !feature.is_text() && std::ranges::binary_search(feature.categories, cell);
  });
}

bool has_text(const Schema& schema) {
  return std::ranges::any_of(schema.features, &Feature::is_text);
}

void refuse_text(const Schema& schema, std::string_view what, std::string_view remedy) {
  const auto found = std::ranges::find_if(schema.features, &Feature::is_text);
  if (found == schema.features.end()) return;
  fail<ParameterError>("{} cannot take the words of column {}; {}", what, text::quote(found->name),
                       remedy);
}

bool has_categories(const Schema& schema) {
  return std::ranges::any_of(
      schema.features, [](const Feature& feature) { return !category_names(feature).empty(); });
}

Schema schema_for_reading(Schema schema) {
  for (Feature& feature : schema.features) {
    if (feature.is_text()) continue;
    if (!feature.notation.levels.empty()) {
      feature = {feature.name, ColumnKind::categorical, feature.notation.levels};
      std::ranges::sort(feature.categories);
    }
    for (const std::string_view word : usual_missing_words) {
      if (std::ranges::binary_search(feature.categories, word))
        schema.not_missing.emplace_back(word);
    }
  }
  return schema;
}

std::size_t encoded_width(const Schema& schema) {
  std::size_t width = schema.width;
  for (const Feature& feature : schema.features) {
    if (feature.kind == ColumnKind::categorical) width = width - 1 + feature.categories.size();
  }
  return width;
}

bool has_sparse_encoding(const Schema& schema) {
  // Below this the dense rows are no slower, and take at most a few times the table's memory.
  constexpr std::size_t least_growth = 8;
  return has_text(schema) || encoded_width(schema) / least_growth > schema.width;
}

Column as_numeric(const Column& column, const Table& table, const Notation* trained) {
  const Place place = [&](std::size_t row) { return table.place(row); };
  if (column.kind() == ColumnKind::categorical || !column.notation().levels.empty()) {
    return ColumnReading(as_categorical(column), {}, place, trained).numbers({});
  }
  // An array has no way to say that it holds dates.
  if (trained != nullptr && table.block() == nullptr) require_meaning(column, *trained, place);
  return column;
}

}  // namespace hingewood::data
