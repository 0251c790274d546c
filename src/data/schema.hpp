#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "hingewood/schema.hpp"

namespace hingewood {

/// Describes every column of `features`. Those named in `categorical` become categories. Only rows
/// with weight count; `weights` is empty or has one for each row.
Schema fit_schema(const Table& features, std::span<const std::string> categorical,
                  std::span<const double> weights);

[[nodiscard]] inline bool is_categorical(const Schema& schema, std::size_t column) {
  return !schema.features.empty() && schema.features[column].kind == ColumnKind::categorical;
}

bool has_categories(const Schema& schema);

/// The number of columns once each category has one of its own.
std::size_t encoded_width(const Schema& schema);

/// The column's values as numbers. Throws at the first that is text; `table` gives its place.
/// `trained`, if given, is how training's column was written.
Column as_numeric(const Column& column, const Table& table, const Notation* trained = nullptr);

}  // namespace hingewood
