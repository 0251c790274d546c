#include "data/prepare/wild_cells.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "data/schema.hpp"

namespace hingewood::data {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double least_gap = 10;
constexpr double most_share = 0.05;
/// Wider sparse data is counts, where a rare large one is usual.
constexpr std::size_t most_sparse_columns = 4096;

/// The highest distinct values, falling, and the weight of each.
struct Highest {
  static constexpr std::size_t size = 4;
  std::array<double, size> values = {-infinity, -infinity, -infinity, -infinity};
  std::array<double, size> weights = {};

  void add(double value, double weight) {
    if (value < values.back()) return;
    std::size_t place = 0;
    while (values[place] > value) ++place;
    if (values[place] != value) {
      for (std::size_t later = size - 1; later > place; --later) {
        values[later] = values[later - 1];
        weights[later] = weights[later - 1];
      }
      values[place] = value;
      weights[place] = 0;
    }
    weights[place] += weight;
  }

  [[nodiscard]] double weight_of_first(std::size_t count) const {
    return std::accumulate(weights.begin(), weights.begin() + static_cast<std::ptrdiff_t>(count),
                           0.0);
  }

  /// Whether the first `count` are wild, if the others span `range`.
  [[nodiscard]] bool are_wild(std::size_t count, double range, double total) const {
    if (count == 0) return true;
    double variance = 0;
    for (std::size_t place = 0; place < count; ++place)
      variance += weights[place] / total * std::pow((values[place] - values[count]) / range, 2);
    return values[count - 1] - values[count] >= least_gap * range && variance >= 0.25;
  }
};

struct Interval {
  double low = -infinity;
  double high = infinity;
};

struct Extremes {
  Highest top;
  Highest bottom;     ///< Negated.
  double filled = 0;  ///< The weight of the cells that are neither zero nor missing.
  double missing = 0;

  void add(double value, double weight) {
    top.add(value, weight);
    bottom.add(-value, weight);
  }

  /// Where the values lie that are not wild.
  [[nodiscard]] Interval usual(double total) const {
    Interval found;
    double most = 0;
    for (std::size_t above = 0; above < Highest::size; ++above) {
      for (std::size_t below = 0; below < Highest::size; ++below) {
        const Interval rest = {-bottom.values[below], top.values[above]};
        const double range = rest.high - rest.low;
        const double weight = top.weight_of_first(above) + bottom.weight_of_first(below);
        // In a column that is mostly zero, the few other values are all that it has to tell.
        if (range > 0 && weight > most && weight <= most_share * total && 10 * weight <= filled &&
            top.are_wild(above, range, total) && bottom.are_wild(below, range, total)) {
          found = rest;
          most = weight;
        }
      }
    }
    return found;
  }
};

}  // namespace

WildCells find_wild_cells(const InputRows& input, std::span<const double> weights,
                          const Context& context) {
  const Schema& schema = input.schema();
  const bool is_sparse = input.block() != nullptr && input.block()->is_sparse();
  if (schema.format == Format::images || (is_sparse && schema.width > most_sparse_columns))
    return {};
  const auto for_each_cell = [&](const auto& visit) {
    input.for_each_cell(weights, context, visit);
  };
  std::vector<Extremes> columns(schema.width);
  for_each_cell([&](std::size_t /*row*/, std::size_t column, double value, double weight) {
    if (value == 0) return;
    Extremes& own = columns[column];
    (std::isnan(value) ? own.missing : own.filled) += weight;
    if (!std::isnan(value)) own.add(value, weight);
  });

  const double total = weights.empty() ? static_cast<double>(input.rows())
                                       : std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<Interval> usual(schema.width);
  for (std::size_t column = 0; column < schema.width; ++column) {
    Extremes& own = columns[column];
    if (const double zeros = total - own.filled - own.missing; zeros > 1e-9 * total)
      own.add(0, zeros);
    if (!is_categorical(schema, column)) usual[column] = own.usual(total);
  }
  WildCells wild;
  if (std::ranges::all_of(usual, [](Interval each) { return each.high == infinity; })) return wild;
  for_each_cell([&](std::size_t row, std::size_t column, double value, double /*weight*/) {
    const bool is_beyond = value < usual[column].low || value > usual[column].high;
    if (value == 0 || !is_beyond) return;
    if (wild.rows.empty()) wild.first_column = column;
    if (wild.rows.empty() || wild.rows.back() != row) wild.rows.push_back(row);
  });
  return wild;
}

}  // namespace hingewood::data
