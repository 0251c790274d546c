#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hingewood/schema.hpp"

namespace hingewood::data {

/// Describes every column of `features`. Those named in `categorical` become categories, and those
/// in `as_words` words. Only rows with weight count; `weights` is empty or has one for each row.
Schema fit_schema(const Table& features, std::span<const std::string> categorical,
                  std::span<const double> weights, std::span<const std::string> as_words = {});

[[nodiscard]] inline bool is_categorical(const Schema& schema, std::size_t column) {
  return !schema.features.empty() && schema.features[column].kind == ColumnKind::categorical;
}

/// Whether the column holds ordered categories, which a model takes as the numbers 0, 1 and so on.
[[nodiscard]] inline bool has_levels(const Schema& schema, std::size_t column) {
  return !schema.features.empty() && !schema.features[column].notation.levels.empty();
}

[[nodiscard]] inline bool is_text(const Schema& schema, std::size_t column) {
  return !schema.features.empty() && schema.features[column].is_text();
}

bool has_text(const Schema& schema);

/// Throws `ParameterError` if there is a column of text, which `what` cannot take.
void refuse_text(const Schema& schema, std::string_view what, std::string_view remedy);

/// The categories of a column, or its levels if they are ordered. Empty for numbers.
[[nodiscard]] inline std::span<const std::string> category_names(const Feature& feature) {
  return feature.kind == ColumnKind::categorical ? feature.categories : feature.notation.levels;
}

std::vector<std::string> column_names(const Schema& schema);

/// Whether some column has this very text among its unordered categories.
bool is_category(const Schema& schema, std::string_view cell);

/// Whether any column has categories, ordered or not.
bool has_categories(const Schema& schema);

/// The schema for a file's reader, to which ordered categories are text like any others, and a
/// category such as "NA" is no missing value.
Schema schema_for_reading(Schema schema);

/// The number of columns once each category has one of its own.
std::size_t encoded_width(const Schema& schema);

/// Whether the encoded rows are mostly zeros, and so are held sparse. The schema alone decides, so
/// that a row's prediction does not depend on its batch.
bool has_sparse_encoding(const Schema& schema);

/// The column's values as numbers. Throws at the first that is text; `table` gives its place.
/// `trained`, if given, is how training's column was written.
Column as_numeric(const Column& column, const Table& table, const Notation* trained = nullptr);

}  // namespace hingewood::data
