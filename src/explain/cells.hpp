#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/row_list.hpp"
#include "hingewood/context.hpp"
#include "hingewood/schema.hpp"

namespace hingewood::explaining {

/// A dense copy of raw rows in a schema's columns, for asking a model "what if".
/// A category is its index in the schema, or `InputRows::unseen`. Missing is NaN.
struct Cells {
  /// Throws if the table does not fit the schema, or the copy the memory.
  Cells(const Table& table, const Schema& columns, const Context& context);

  [[nodiscard]] std::size_t rows() const { return values.size() / schema->width; }
  double& at(std::size_t row, std::size_t column) { return values[(row * schema->width) + column]; }

  /// The rows as they are now. It may be a view of `values`.
  [[nodiscard]] Table table() const;

  const Schema* schema;
  std::vector<double> values;  ///< Row-major.
};

inline Notation notation_of(const Schema& schema, std::size_t column) {
  return schema.features.empty() ? Notation() : schema.features[column].notation;
}

/// A cell of `Cells` in the user's words.
std::string spell_cell(const Schema& schema, std::size_t column, double value);

/// Up to `most` of the indices below `count`, from that of the largest `size`. Ties keep their
/// order.
std::vector<std::size_t> largest(std::size_t count, const auto& size, std::size_t most = SIZE_MAX) {
  std::vector<std::size_t> order = first_rows(count);
  if (most >= count) {
    std::ranges::stable_sort(order, std::greater(), size);
    return order;
  }
  std::ranges::partial_sort(
      order, order.begin() + static_cast<std::ptrdiff_t>(most), std::greater(),
      [&](std::size_t index) { return std::pair(size(index), count - index); });
  order.resize(most);
  return order;
}

/// Each distinct value, rising, with the weight of its rows.
using Histogram = std::map<double, double>;

/// Up to `most` of the distinct codes, from the commonest. A tie goes to the lower code.
std::vector<double> commonest(const Histogram& counts, std::size_t most);
std::vector<double> commonest(std::span<const double> codes, std::size_t most);

}  // namespace hingewood::explaining
