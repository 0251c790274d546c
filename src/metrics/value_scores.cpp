// The metrics of a regression.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/row_list.hpp"
#include "metrics/intervals.hpp"
#include "metrics/scores.hpp"

namespace hingewood::metrics {
namespace {

double weighted_median(std::span<const double> values, const RowWeights& weights) {
  std::vector<std::size_t> order = first_rows(values.size());
  std::ranges::sort(order, {}, [&](std::size_t row) { return values[row]; });
  double rest = std::reduce(weights.begin(), weights.end()) / 2;
  for (const std::size_t row : order) {
    rest -= weights[row];
    if (rest < 0) return values[row];
  }
  return values[order.back()];
}

/// Of `loss(row)`, over the rows that have weight.
Moments moments_of(const RowWeights& weights, const auto& loss) {
  Moments moments;
  for (std::size_t row = 0; row < weights.size(); ++row) moments.add(loss(row), weights[row]);
  return moments;
}

}  // namespace

std::optional<Score> value_score(Metric metric, const Truth& truth, const Predictions& predictions,
                                 const RowWeights& weights) {
  const std::vector<double>& values = truth.values;
  const auto error = [&](std::size_t row) {
    return std::abs(predictions.values[row] - values[row]);
  };
  if (metric == Metric::mae) {
    const double median = weighted_median(values, weights);
    const Moments errors = moments_of(weights, error);
    const auto distance = [&](std::size_t row) { return std::abs(values[row] - median); };
    return Score{metric, errors.mean(), moments_of(weights, distance).mean(),
                 errors.loss_interval()};
  }
  // From one of the values, so that a large offset costs no digits.
  const double origin = values[std::ranges::max_element(weights) - weights.begin()];
  const double variance =
      moments_of(weights, [&](std::size_t row) { return values[row] - origin; }).variance();
  if (metric == Metric::r2 && !(variance > 0)) return std::nullopt;
  const Moments squares = moments_of(weights, [&](auto row) { return error(row) * error(row); });
  const auto from_square = [&](double square) {
    if (std::isnan(square)) square = HUGE_VAL;  // A running mean that overflowed.
    return metric == Metric::rmse ? std::sqrt(square) : 1 - (square / variance);
  };
  Score score = {metric, from_square(squares.mean()), from_square(variance)};
  if (const auto interval = squares.loss_interval()) {
    const auto [low, high] = std::minmax({from_square(interval->low), from_square(interval->high)});
    score.interval = {low, high};
  }
  return score;
}

}  // namespace hingewood::metrics
