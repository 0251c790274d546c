#include "tree/repeats.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <tuple>
#include <utility>

#include "core/random.hpp"
#include "core/row_list.hpp"

namespace hingewood::tree {
namespace {

constexpr std::size_t few_lines = 256;
/// Up to so many values, a column is discrete however few the rows.
constexpr std::size_t few_values = 20;

std::uint64_t bits_of(double value) {
  return std::isnan(value) ? 1 : std::bit_cast<std::uint64_t>(value + 0.0);
}

/// The rows with weight, grouped by their cells and then by their target.
struct Lines {
  explicit Lines(const TreeData& data) : originals(first_rows(data.weights.size())) {
    std::vector<std::tuple<std::uint64_t, double, std::size_t>> keys;
    for (std::size_t row = 0; row < data.weights.size(); ++row) {
      if (data.weights[row] == 0) continue;
      std::uint64_t hash = 0;
      data.rows.for_each_stored(row, [&](std::size_t column, double value) {
        if (value != 0) hash += Random(Random(column).next() ^ bits_of(value)).next();
      });
      keys.emplace_back(hash, data.class_count > 0 ? data.classes[row] : data.values[row], row);
    }
    std::ranges::sort(keys);
    rows = keys.size();
    for (std::size_t place = 0; place < rows; ++place) {
      const auto& [hash, target, row] = keys[place];
      const bool is_new = place == 0 || hash != std::get<0>(keys[place - 1]);
      points += is_new ? 1 : 0;
      if (is_new || target != std::get<1>(keys[place - 1])) distinct.push_back(row);
      originals[row] = distinct.back();
    }
  }

  [[nodiscard]] bool often_conflict() const { return 4 * points <= 3 * distinct.size(); }

  std::vector<std::size_t> originals;
  std::vector<std::size_t> distinct;
  std::size_t rows = 0;
  std::size_t points = 0;  ///< Those that differ in a cell.
};

/// The most distinct numbers that a column has in the `rows`.
std::size_t most_values(const TreeData& data, RowList rows) {
  std::vector<std::pair<std::size_t, std::uint64_t>> cells;
  for (const std::size_t row : rows) {
    data.rows.for_each_stored(row, [&](std::size_t column, double value) {
      if (value != 0 && (data.category_counts.empty() || data.category_counts[column] == 0))
        cells.emplace_back(column, bits_of(value));
    });
  }
  std::ranges::sort(cells);
  cells.erase(std::ranges::unique(cells).begin(), cells.end());
  std::size_t most = 0;
  for (std::size_t place = 0, run = 0; place < cells.size(); ++place) {
    run = place > 0 && cells[place].first == cells[place - 1].first ? run + 1 : 1;
    most = std::max(most, run);
  }
  return most;
}

}  // namespace

bool is_table_of_counts(const TreeData& data) {
  const auto weights = data.sample_weights.empty() ? data.weights : data.sample_weights;
  if (std::ranges::max(weights) <= 1 ||
      std::ranges::any_of(weights, [](double weight) { return std::rint(weight) != weight; })) {
    return false;
  }
  const Lines lines(data);
  if (lines.distinct.size() < lines.rows) return false;
  if (data.class_count == 0 && lines.rows > few_values) {
    // Rows with a measured target differ without having been tabulated.
    auto targets = gather(data.values, lines.distinct);
    std::ranges::sort(targets);
    const auto kinds = std::ranges::unique(targets).begin() - targets.begin();
    if (std::cmp_greater(2 * kinds, lines.rows)) return false;
  }
  return lines.often_conflict() ||
         (lines.rows <= few_lines && most_values(data, lines.distinct) <= few_values);
}

std::vector<std::size_t> originals(const TreeData& data) {
  Lines lines(data);
  const std::size_t count = lines.distinct.size();
  // Very many repeats are those of a fixed set of things, which new rows will repeat as well.
  if (count < lines.rows && lines.rows <= 8 * count && !lines.often_conflict()) {
    const auto some = spread_sample(lines.distinct, few_lines);
    if (most_values(data, some) > std::max(few_values, some.size() / 2))
      return std::move(lines.originals);
  }
  return first_rows(data.weights.size());
}

std::size_t few_of(std::size_t rows) {
  return static_cast<std::size_t>(std::sqrt(static_cast<double>(rows)) / 2);
}

double trimmed_max(std::vector<double> weights) {
  const auto top = weights.begin() + static_cast<std::ptrdiff_t>(few_of(weights.size()));
  std::ranges::nth_element(weights, top, std::greater());
  return *top;
}

}  // namespace hingewood::tree
