// The metrics of a regression.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/row_list.hpp"
#include "metrics/intervals.hpp"
#include "metrics/scores.hpp"

namespace hingewood::metrics {
namespace {

/// For each rising share of the weight, the value that has it below. Between two, their middle.
std::vector<double> weighted_quantiles(std::span<const double> values, const RowWeights& weights,
                                       std::initializer_list<double> shares) {
  std::vector<std::size_t> order = first_rows(values.size());
  std::erase_if(order, [&](std::size_t row) { return weights[row] == 0; });
  std::ranges::sort(order, {}, [&](std::size_t row) { return values[row]; });
  const double total = std::reduce(weights.begin(), weights.end());
  std::vector<double> quantiles;
  std::size_t place = 0;
  double below = weights[order.front()];
  for (const double share : shares) {
    while (below < share * total && place + 1 < order.size()) below += weights[order[++place]];
    const bool is_between = below == share * total && place + 1 < order.size();
    quantiles.push_back(
        std::midpoint(values[order[place]], values[order[place + (is_between ? 1 : 0)]]));
  }
  return quantiles;
}

double weighted_median(std::span<const double> values, const RowWeights& weights) {
  return weighted_quantiles(values, weights, {0.5}).front();
}

/// Of `loss(row)`, over the rows that have weight.
Moments moments_of(const RowWeights& weights, const auto& loss) {
  Moments moments;
  for (std::size_t row = 0; row < weights.size(); ++row) moments.add(loss(row), weights[row]);
  return moments;
}

/// The interval is between two order statistics, by the normal approximation of the sign test.
Score median_error(std::span<const double> values, std::span<const double> predicted,
                   const RowWeights& weights) {
  const double median = weighted_median(values, weights);
  std::vector<double> errors(values.size());
  std::vector<double> distances(values.size());
  WeightSum rows;
  for (std::size_t row = 0; row < values.size(); ++row) {
    errors[row] = std::abs(predicted[row] - values[row]);
    distances[row] = std::abs(median - values[row]);
    rows.add(weights[row]);
  }
  const double reach = normal_95 / 2 / std::sqrt(rows.effective_rows());
  const auto found = weighted_quantiles(errors, weights, {0.5 - reach, 0.5, 0.5 + reach});
  Score score = {Metric::median_ae, found[1], weighted_median(distances, weights)};
  if (reach < 0.5) score.interval = {found[0], found[2]};
  return score;
}

/// The best constant is the median under the weights divided by the values.
std::optional<Score> percentage_error(std::span<const double> values,
                                      std::span<const double> predicted,
                                      const RowWeights& weights) {
  RowWeights relative(values.size());
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (weights[row] == 0) continue;
    relative[row] = weights[row] / std::abs(values[row]);
    if (!std::isnormal(relative[row])) return std::nullopt;
  }
  const double best = weighted_median(values, relative);
  const Moments errors = moments_of(
      weights, [&](std::size_t row) { return std::abs(1 - (predicted[row] / values[row])); });
  const Moments blind =
      moments_of(weights, [&](std::size_t row) { return std::abs(1 - (best / values[row])); });
  return Score{Metric::mape, errors.mean(), blind.mean(), errors.loss_interval()};
}

}  // namespace

std::optional<Score> value_score(Metric metric, const Truth& truth, const Predictions& predictions,
                                 const RowWeights& weights) {
  const std::vector<double>& values = truth.values;
  const auto error = [&](std::size_t row) {
    return std::abs(predictions.values[row] - values[row]);
  };
  if (metric == Metric::median_ae) return median_error(values, predictions.values, weights);
  if (metric == Metric::mape) return percentage_error(values, predictions.values, weights);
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
