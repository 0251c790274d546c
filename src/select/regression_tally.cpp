#include "select/regression_tally.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "core/order_statistics.hpp"

namespace hingewood {
namespace {

double mean_distance_from_median(std::vector<double> values) {
  const double median = upper_median(values);
  double sum = 0;
  for (const double value : values) sum += std::abs(value - median);
  return sum / static_cast<double>(values.size());
}

}  // namespace

void RegressionTally::add(double truth, double predicted) {
  truth_.push_back(truth);
  offsets_.add(truth - truth_.front());
  const double error = std::abs(predicted - truth);
  squares_ += error * error;
  distances_ += error;
  square_moments_.add(error * error);
  distance_moments_.add(error);
}

std::vector<Score> RegressionTally::scores() const {
  const auto rows = static_cast<double>(truth_.size());
  const double variance = std::pow(offsets_.deviation(), 2) * (rows - 1) / rows;
  Score rmse = {Metric::rmse, std::sqrt(squares_ / rows), std::sqrt(variance)};
  const Score mae = {Metric::mae, distances_ / rows,
                     mean_distance_from_median({truth_.begin(), truth_.end()}),
                     distance_moments_.loss_interval()};
  const auto squared = square_moments_.loss_interval();
  if (squared) rmse.interval = {std::sqrt(squared->low), std::sqrt(squared->high)};
  if (variance > 0) {
    Score r2 = {Metric::r2, 1 - (squares_ / rows / variance), 0};
    if (squared) r2.interval = {1 - (squared->high / variance), 1 - (squared->low / variance)};
    return {rmse, mae, r2};
  }
  return {rmse, mae};
}

RegressionScores regression_values(std::span<const Score> scores) {
  RegressionScores values;
  for (const Score& score : scores) {
    if (score.metric == Metric::rmse) values.rmse = score.value;
    if (score.metric == Metric::mae) values.mae = score.value;
    if (score.metric == Metric::r2) values.r2 = score.value;
  }
  return values;
}

std::vector<Score> value_scores(std::span<const double> truth, std::span<const double> predicted) {
  if (truth.size() != predicted.size() || truth.empty()) {
    fail("there are {} predictions for {} rows; give one for each, and at least one",
         predicted.size(), truth.size());
  }
  RegressionTally tally;
  for (std::size_t row = 0; row < truth.size(); ++row) tally.add(truth[row], predicted[row]);
  return tally.scores();
}

}  // namespace hingewood
