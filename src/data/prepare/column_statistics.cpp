#include "data/prepare/column_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "data/memory_limit.hpp"

namespace hingewood::data {
namespace {

/// Sums are taken in units of the column's range, so they neither overflow nor cancel.
struct Tally {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
  std::size_t stored_rows = 0;
  double stored_weight = 0;
  double present_weight = 0;
  double implied_weight = 0;  ///< Of the zeros that sparse rows leave out.
  double center = 0;
  double unit = 1;
  double sum = 0;
  double squares = 0;

  void include(double value, double weight) {
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
    present_weight += weight;
  }

  [[nodiscard]] double offset(double value) const { return (value / 2 - center / 2) / unit * 2; }
};

}  // namespace

ColumnStatistics merge(const ColumnStatistics& left, const ColumnStatistics& right) {
  if (left.weight == 0 || right.weight == 0) return left.weight == 0 ? right : left;
  ColumnStatistics both = left.present_weight > 0 ? left : right;
  both.weight = left.weight + right.weight;
  both.present_weight = left.present_weight + right.present_weight;
  double between = 0;
  if (left.present_weight > 0 && right.present_weight > 0) {
    const double share = right.present_weight / both.present_weight;
    const double half_gap = (right.mean / 2) - (left.mean / 2);
    both.lowest = std::min(left.lowest, right.lowest);
    both.highest = std::max(left.highest, right.highest);
    both.mean = left.mean + (share * half_gap) + (share * half_gap);
    between = half_gap * std::sqrt(4 * share * (left.present_weight / both.weight));
  }
  both.deviation = std::hypot(left.deviation * std::sqrt(left.weight / both.weight),
                              right.deviation * std::sqrt(right.weight / both.weight), between);
  return both;
}

std::vector<ColumnStatistics> column_statistics(const InputRows& input,
                                                std::span<const double> weights,
                                                const Context& context) {
  const std::size_t width = input.schema().width;
  require_memory(static_cast<double>(width) * (sizeof(Tally) + sizeof(ColumnStatistics)),
                 "the statistics of every column", "use fewer columns, or scale=none");
  const auto weightless = static_cast<std::size_t>(std::ranges::count(weights, 0.0));
  const double total = weights.empty() ? static_cast<double>(input.rows())
                                       : std::accumulate(weights.begin(), weights.end(), 0.0);
  const auto pass = [&](const auto& visit) {
    input.for_each_cell(weights, context,
                        [&](std::size_t /*row*/, auto... cell) { visit(cell...); });
  };
  std::vector<Tally> tallies(width);
  std::vector<ColumnStatistics> columns(width);

  pass([&](std::size_t column, double value, double weight) {
    Tally& tally = tallies[column];
    ++tally.stored_rows;
    tally.stored_weight += weight;
    if (!std::isnan(value)) tally.include(value, weight);
  });
  for (std::size_t column = 0; column < width; ++column) {
    Tally& tally = tallies[column];
    if (tally.stored_rows + weightless < input.rows()) {
      tally.implied_weight = std::max(0.0, total - tally.stored_weight);
      tally.include(0, tally.implied_weight);
    }
    const double present_weight = tally.present_weight;
    if (present_weight == 0) tally.include(0, 1);
    columns[column] = {.lowest = tally.lowest,
                       .highest = tally.highest,
                       .weight = total,
                       .present_weight = present_weight};
    tally.center = columns[column].middle();
    if (columns[column].half_range() > 0) tally.unit = columns[column].half_range();
  }

  pass([&](std::size_t column, double value, double weight) {
    if (!std::isnan(value)) tallies[column].sum += weight * tallies[column].offset(value);
  });
  for (Tally& tally : tallies) {
    if (tally.implied_weight > 0) tally.sum += tally.implied_weight * tally.offset(0);
    tally.center += tally.unit * (tally.sum / tally.present_weight);
  }

  const auto add_square = [&](std::size_t column, double value, double weight) {
    const double offset = tallies[column].offset(value);
    if (!std::isnan(value)) tallies[column].squares += weight * offset * offset;
  };
  pass(add_square);
  for (std::size_t column = 0; column < width; ++column) {
    const Tally& tally = tallies[column];
    if (tally.implied_weight > 0) add_square(column, 0, tally.implied_weight);
    columns[column].mean = tally.center;
    columns[column].deviation = tally.unit * std::sqrt(tally.squares / total);
  }
  return columns;
}

double largest_magnitude(const InputRows& input, std::span<const double> weights,
                         const Context& context) {
  double largest = 0;
  input.for_each_cell(weights, context, [&](std::size_t, std::size_t, double value, double) {
    largest = std::max(largest, std::abs(value));
  });
  return largest;
}

std::vector<double> column_magnitudes(const InputRows& input, std::span<const double> weights,
                                      const Context& context) {
  require_memory(static_cast<double>(input.schema().width) * sizeof(double),
                 "a divisor for every column", "use fewer columns, or scale=none");
  std::vector<double> largest(input.schema().width);
  input.for_each_cell(weights, context, [&](std::size_t, std::size_t column, double value, double) {
    largest[column] = std::max(largest[column], std::abs(value));
  });
  return largest;
}

}  // namespace hingewood::data
