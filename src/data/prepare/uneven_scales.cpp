#include "data/prepare/uneven_scales.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "core/row_list.hpp"
#include "data/schema.hpp"
#include "text/messages.hpp"

namespace hingewood::data {
namespace {

constexpr std::size_t sampled_rows = 200;
constexpr double great_ratio = 100;
/// Wider data is counts or pixels in one unit, and its sample would cost as much as a linear fit.
constexpr std::size_t most_columns = 4096;

struct Extent {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
  std::size_t stored = 0;
  std::size_t between = 0;  ///< Values that lie strictly between the extremes.

  void include(double value) {
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }

  [[nodiscard]] double range() const { return highest - lowest; }

  [[nodiscard]] bool varies(std::size_t rows) const {
    return 10 * between >= rows && range() > 1e-3 * std::abs(highest);
  }
};

std::vector<Extent> measure(const InputRows& input, RowList rows) {
  std::vector<Extent> extents(input.schema().width);
  input.visit([&](const auto& view) {
    for (const std::size_t row : rows) {
      view.for_each_stored(row, [&](std::size_t column, double value) {
        ++extents[column].stored;
        if (!std::isnan(value)) extents[column].include(value);
      });
    }
    for (Extent& extent : extents) {
      if (extent.stored < rows.size()) extent.include(0);
      if (extent.lowest < 0 && extent.highest > 0) extent.between = rows.size() - extent.stored;
    }
    for (const std::size_t row : rows) {
      view.for_each_stored(row, [&](std::size_t column, double value) {
        Extent& extent = extents[column];
        extent.between += static_cast<std::size_t>(extent.lowest < value && value < extent.highest);
      });
    }
  });
  return extents;
}

std::string name_of(const Schema& schema, std::size_t column) {
  return schema.features.empty() ? std::to_string(column + schema.first_index)
                                 : text::quote(schema.features[column].name);
}

}  // namespace

void warn_of_uneven_scales(const InputRows& input, std::span<const double> weights,
                           const Context& context) {
  const Schema& schema = input.schema();
  if (schema.format == Format::images || schema.width > most_columns) return;
  std::vector<std::size_t> rows = first_rows(input.rows());
  if (!weights.empty()) std::erase_if(rows, [&](std::size_t row) { return weights[row] == 0; });
  rows = spread_sample(rows, sampled_rows);
  const std::vector<Extent> extents = measure(input, rows);

  std::optional<std::size_t> widest;
  std::optional<std::size_t> narrowest;
  for (std::size_t column = 0; column < schema.width; ++column) {
    if (is_categorical(schema, column)) continue;
    const double range = extents[column].range();
    if (!widest || range > extents[*widest].range()) widest = column;
    if (!extents[column].varies(rows.size())) continue;
    if (!narrowest || range < extents[*narrowest].range()) narrowest = column;
  }
  if (!narrowest || extents[*widest].range() < great_ratio * extents[*narrowest].range()) return;
  context.warn(fmt::format(
      "the columns differ greatly in scale: column {} spans about {:.3g} and column {} only "
      "{:.3g}, so the first outweighs the second; set scale to standard unless that is meant",
      name_of(schema, *widest), extents[*widest].range(), name_of(schema, *narrowest),
      extents[*narrowest].range()));
}

}  // namespace hingewood::data
