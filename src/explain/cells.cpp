#include "explain/cells.hpp"

#include <cmath>
#include <utility>

#include "data/input_rows.hpp"
#include "data/memory_limit.hpp"
#include "data/schema.hpp"

namespace hingewood::explaining {

Cells::Cells(const Table& table, const Schema& columns, const Context& context) : schema(&columns) {
  data::require_memory(
      static_cast<double>(table.rows()) * static_cast<double>(columns.width) * sizeof(double),
      "a dense copy of the rows", "give fewer rows");
  values.resize(table.rows() * columns.width);
  data::InputRows(table, columns, context).visit([&](const auto& view) {
    for (std::size_t row = 0; row < view.rows; ++row) {
      view.for_each_stored(row, [&](std::size_t column, double value) { at(row, column) = value; });
    }
  });
}

Table Cells::table() const {
  const std::size_t width = schema->width;
  if (!data::has_categories(*schema))
    return {Matrix(DenseView<double>{values.data(), rows(), width})};
  std::vector<Column> columns;
  for (std::size_t column = 0; column < width; ++column) {
    const Feature& feature = schema->features[column];
    std::vector<double> numbers(rows());
    for (std::size_t row = 0; row < numbers.size(); ++row)
      numbers[row] = values[(row * width) + column];
    if (feature.kind == ColumnKind::numeric) {
      columns.push_back(Column::numeric(feature.name, std::move(numbers), feature.notation));
      continue;
    }
    auto categories = feature.categories;
    const auto last = static_cast<std::int32_t>(categories.size());
    categories.push_back(categories.back() + " unseen");  // It sorts last, so it is none of them.
    std::vector<std::int32_t> codes(numbers.size(), Column::missing_code);
    for (std::size_t row = 0; row < codes.size(); ++row) {
      if (std::isnan(numbers[row])) continue;
      const bool is_unseen = numbers[row] == data::InputRows::unseen;
      codes[row] = is_unseen ? last : static_cast<std::int32_t>(numbers[row]);
    }
    columns.push_back(Column::categorical(feature.name, std::move(codes), std::move(categories)));
  }
  return Table(std::move(columns));
}

std::string spell_cell(const Schema& schema, std::size_t column, double value) {
  if (std::isnan(value)) return "missing";
  if (!data::is_categorical(schema, column)) return notation_of(schema, column).spell(value);
  if (data::is_text(schema, column)) return "its text";
  return value == data::InputRows::unseen
             ? "unseen"
             : schema.features[column].categories[static_cast<std::size_t>(value)];
}

std::vector<double> commonest(std::span<const double> codes, std::size_t most) {
  Histogram counts;
  for (const double code : codes) ++counts[code];
  return commonest(counts, most);
}

std::vector<double> commonest(const Histogram& counts, std::size_t most) {
  std::vector<double> order(counts.size());
  std::ranges::transform(counts, order.begin(), [](const auto& entry) { return entry.first; });
  std::ranges::stable_sort(order, std::greater(), [&](double code) { return counts.at(code); });
  order.resize(std::min(order.size(), most));
  return order;
}

}  // namespace hingewood::explaining
