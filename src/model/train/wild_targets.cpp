#include "model/train/wild_targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/order_statistics.hpp"
#include "core/row_list.hpp"

namespace hingewood::model {

std::vector<std::size_t> wild_targets(const Examples& examples) {
  constexpr double gap = 20;
  constexpr std::size_t fewest_rows = 10;
  std::vector<std::size_t> rows = first_rows(examples.values.size());
  std::erase_if(rows, [&](std::size_t row) {
    return !std::isfinite(examples.values[row]) ||
           (!examples.weights.empty() && examples.weights[row] == 0);
  });
  if (rows.size() < fewest_rows) return {};
  std::vector<double> values = gather(examples.values, rows);
  const double median = upper_median(values);
  const auto distance = [&](std::size_t row) { return std::abs(examples.values[row] - median); };
  std::size_t count = std::max<std::size_t>(rows.size() / 100, 1);
  std::ranges::partial_sort(rows, rows.begin() + static_cast<std::ptrdiff_t>(count + 1),
                            std::greater(), distance);
  while (count > 0 &&
         (distance(rows[count]) == 0 || distance(rows[count - 1]) <= gap * distance(rows[count])))
    --count;
  rows.resize(count);
  return rows;
}

void warn_of_wild_targets(const Examples& examples, const Context& context) {
  const std::vector<std::size_t> rows = wild_targets(examples);
  if (rows.empty()) return;
  context.warn(fmt::format(
      "{}: the target is {}, far from all the rest{}; if that is a mistake or a code for "
      "unknown, leave the cell empty",
      examples.features.place(rows.front()),
      examples.target_notation.spell(examples.values[rows.front()]),
      rows.size() > 1 ? fmt::format(" but {} more", rows.size() - 1) : ""));
}

}  // namespace hingewood::model
