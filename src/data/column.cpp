#include <cmath>
#include <limits>
#include <unordered_map>
#include <utility>

#include "core/fail.hpp"
#include "data/cells/category_coder.hpp"
#include "data/words.hpp"
#include "hingewood/table.hpp"
#include "text/messages.hpp"

namespace hingewood {

Column data::as_categorical(const Column& column) {
  if (column.kind() == ColumnKind::categorical) return column;
  std::unordered_map<double, std::int32_t> index;
  std::vector<std::string> categories;
  std::vector<std::int32_t> codes;
  codes.reserve(column.rows());
  for (const double number : column.numbers()) {
    if (std::isnan(number)) {
      codes.push_back(Column::missing_code);
      continue;
    }
    const auto [entry, fresh] = index.try_emplace(number, static_cast<std::int32_t>(index.size()));
    if (fresh) categories.push_back(column.notation().spell(number));
    codes.push_back(entry->second);
  }
  return Column::categorical(column.name(), std::move(codes), std::move(categories));
}

Column::Column(Cells cells) : cells_(std::make_shared<const Cells>(std::move(cells))) {}

Column Column::numeric(std::string name, std::vector<double> numbers, Notation notation) {
  return Column(
      {.name = std::move(name), .numbers = std::move(numbers), .notation = std::move(notation)});
}

Column Column::categorical(std::string name, std::vector<std::int32_t> codes,
                           std::vector<std::string> categories) {
  constexpr std::size_t most = std::numeric_limits<std::int32_t>::max();
  if (categories.size() > most) {
    fail("column {} has {} categories, and a column takes up to {}; leave it out",
         text::quote(name), categories.size(), most);
  }
  for (std::size_t row = 0; row < codes.size(); ++row) {
    if (codes[row] < missing_code || std::cmp_greater_equal(codes[row], categories.size())) {
      fail("row {}, column {}: the code {} is not one of {} categories; use -1 for a missing value",
           row, text::quote(name), codes[row], categories.size());
    }
  }
  return Column({.name = std::move(name),
                 .kind = ColumnKind::categorical,
                 .codes = std::move(codes),
                 .categories = std::move(categories),
                 .words = std::make_shared<Words>()});
}

Column Column::text(std::string name, std::span<const std::string> cells) {
  data::CategoryCoder coder;
  for (const std::string& cell : cells) coder.add(cell);
  return std::move(coder).finish(std::move(name));
}

std::string Column::text_at(std::size_t row) const {
  if (kind() == ColumnKind::numeric)
    return std::isnan(numbers()[row]) ? "" : notation().spell(numbers()[row]);
  return codes()[row] == missing_code ? "" : categories()[static_cast<std::size_t>(codes()[row])];
}

Column Column::take(std::span<const std::size_t> rows) const {
  Cells part = {.name = name(),
                .kind = kind(),
                .notation = notation(),
                .categories = cells_->categories,
                .words = cells_->words};
  for (const std::size_t row : rows) {
    if (kind() == ColumnKind::numeric) {
      part.numbers.push_back(numbers()[row]);
    } else {
      part.codes.push_back(codes()[row]);
    }
  }
  return Column(std::move(part));
}

}  // namespace hingewood
