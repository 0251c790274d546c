#include "data/prepare/rank_map.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/parallel.hpp"
#include "data/memory_limit.hpp"
#include "data/prepare/column_statistics.hpp"
#include "data/schema.hpp"

namespace hingewood::data {
namespace {

double interpolate(std::span<const double> from, std::span<const double> to, double point) {
  if (point <= from.front()) return to.front();
  if (point >= from.back()) return to.back();
  const auto above = static_cast<std::size_t>(std::ranges::upper_bound(from, point) - from.begin());
  // Halved, so that the differences of extreme values do not overflow.
  const double low = from[above - 1] / 2;
  return std::lerp(to[above - 1], to[above], ((point / 2) - low) / ((from[above] / 2) - low));
}

double normal_quantile(double share) {
  double value = 0;
  for (int step = 0; step < 8; ++step) {  // Newton's method.
    const double density = std::exp(-value * value / 2) / std::sqrt(2 * std::numbers::pi);
    value -= ((std::erfc(-value / std::numbers::sqrt2) / 2) - share) / density;
  }
  return value;
}

/// The means of so many bins of equal weight. A row on a border is shared.
std::vector<double> bin_means(std::span<const std::pair<double, double>> sorted, std::size_t bins) {
  double total = 0;
  for (const auto& [value, weight] : sorted) total += weight;
  std::vector<double> means(bins);
  std::vector<double> filled(bins);
  double reached = 0;
  for (const auto& [value, weight] : sorted) {
    const double begin =
        std::exchange(reached, reached + (weight / total * static_cast<double>(bins)));
    for (auto bin = static_cast<std::size_t>(begin); bin < bins; ++bin) {
      const auto start = static_cast<double>(bin);
      if (start >= reached) break;
      const double part = std::min(reached, start + 1) - std::max(begin, start);
      // A sliver that only rounding puts here would part equal means.
      if (part > 1e-9 * (reached - begin))
        means[bin] = std::lerp(means[bin], value, part / (filled[bin] += part));
    }
  }
  return means;
}

RankMap rank_map(std::span<const double> cells, std::span<const double> weights) {
  std::vector<std::pair<double, double>> sorted;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const double weight = weights.empty() ? 1 : weights[row];
    if (weight > 0 && !std::isnan(cells[row])) sorted.emplace_back(cells[row], weight);
  }
  if (sorted.empty()) return {{0}, {0}};
  std::ranges::sort(sorted);
  const std::size_t bins = std::clamp<std::size_t>(sorted.size() / 10, 2, 32);
  const std::vector<double> means = bin_means(sorted, bins);
  const auto count = static_cast<double>(bins);
  RankMap map;
  double squares = 0;
  for (std::size_t begin = 0, end = 0; begin < bins; begin = end) {
    double sum = 0;
    for (; end < bins && means[end] / 2 <= means[begin] / 2; ++end)
      sum += normal_quantile((static_cast<double>(end) + 0.5) / count);
    map.values.push_back(means[begin]);
    map.scores.push_back(sum / static_cast<double>(end - begin));
    squares += sum * map.scores.back();
  }
  if (map.values.size() == 1) return {map.values, {0}};
  for (double& score : map.scores) score /= std::sqrt(squares / count);
  return map;
}

}  // namespace

double RankMap::score_of(double value) const { return interpolate(values, scores, value); }
double RankMap::value_of(double score) const { return interpolate(scores, values, score); }

std::vector<RankMap> fit_rank_maps(const InputRows& input, std::span<const double> weights,
                                   const Context& context) {
  const std::size_t rows = input.rows();
  std::vector<RankMap> maps(input.schema().width, {{0}, {0}});
  require_memory(static_cast<double>(rows) * static_cast<double>(maps.size()) * sizeof(double),
                 "the ranks of the cells", "use another scale");
  std::vector<double> cells(rows * maps.size());
  input.for_each_cell(weights, context,
                      [&](std::size_t row, std::size_t column, double value, double) {
                        cells[(column * rows) + row] = value;
                      });
  parallel_for(maps.size(), [&](std::size_t column) {
    context.throw_if_cancelled();
    if (!is_categorical(input.schema(), column))
      maps[column] = rank_map(std::span(cells).subspan(column * rows, rows), weights);
  });
  return maps;
}

bool has_skewed_column(const InputRows& input, std::span<const double> weights,
                       const Context& context) {
  const std::vector<ColumnStatistics> columns = column_statistics(input, weights, context);
  std::vector<double> skewness(columns.size());
  std::vector<bool> has_many_values(columns.size());
  input.for_each_cell(
      weights, context, [&](std::size_t, std::size_t column, double value, double weight) {
        const ColumnStatistics& own = columns[column];
        if (std::isnan(value) || own.deviation == 0 || is_categorical(input.schema(), column))
          return;
        const double score = (value - own.mean) / own.deviation;
        skewness[column] += score * score * score * weight / own.weight;
        if (value > own.lowest && value < own.highest) has_many_values[column] = true;
      });
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (has_many_values[column] && std::abs(skewness[column]) > 1) return true;
  }
  return false;
}

}  // namespace hingewood::data
