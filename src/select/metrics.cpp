#include "hingewood/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/fail.hpp"
#include "data/memory_limit.hpp"
#include "select/regression_tally.hpp"

namespace hingewood {

Confusion confusion_matrix(std::span<const std::int32_t> truth,
                           std::span<const std::int32_t> predicted, std::size_t class_count) {
  if (truth.size() != predicted.size()) {
    fail("there are {} predictions for {} rows; give one for each", predicted.size(), truth.size());
  }
  require_memory(std::pow(static_cast<double>(class_count), 2) * sizeof(std::size_t),
                 "the confusion matrix", "check that the target holds classes");
  Confusion confusion(class_count, std::vector<std::size_t>(class_count));
  for (std::size_t row = 0; row < truth.size(); ++row) {
    const auto actual = static_cast<std::size_t>(truth[row]);
    const auto guess = static_cast<std::size_t>(predicted[row]);
    if (std::max(actual, guess) >= class_count) {
      fail("row {} has the classes {} and {}; number them from 0 up to {}", row, truth[row],
           predicted[row], class_count);
    }
    ++confusion[actual][guess];
  }
  return confusion;
}

double accuracy(const Confusion& confusion) {
  std::size_t right = 0;
  std::size_t rows = 0;
  for (std::size_t index = 0; index < confusion.size(); ++index) {
    right += confusion[index].at(index);
    rows = std::accumulate(confusion[index].begin(), confusion[index].end(), rows);
  }
  return rows == 0 ? std::nan("") : static_cast<double>(right) / static_cast<double>(rows);
}

std::optional<double> auroc(std::span<const std::int32_t> truth, std::span<const double> scores,
                            std::int32_t positive) {
  if (truth.size() != scores.size()) {
    fail("there are {} scores for {} rows; give one for each", scores.size(), truth.size());
  }
  std::vector<double> positives;
  std::vector<double> negatives;
  for (std::size_t row = 0; row < truth.size(); ++row) {
    if (std::isnan(scores[row])) fail("the score of row {} is NaN; give a number", row);
    (truth[row] == positive ? positives : negatives).push_back(scores[row]);
  }
  if (positives.empty() || negatives.empty()) return std::nullopt;
  std::ranges::sort(positives);
  std::ranges::sort(negatives);

  // Each win counts twice and each tie once, so that the sum is exact.
  std::size_t points = 0;
  std::size_t below = 0;
  std::size_t not_above = 0;
  for (const double score : positives) {
    while (below < negatives.size() && negatives[below] < score) ++below;
    while (not_above < negatives.size() && negatives[not_above] <= score) ++not_above;
    points += below + not_above;
  }
  return static_cast<double>(points) / static_cast<double>(2 * positives.size() * negatives.size());
}

RegressionScores regression_scores(std::span<const double> truth,
                                   std::span<const double> predicted) {
  if (truth.size() != predicted.size() || truth.empty()) {
    fail("there are {} predictions for {} rows; give one for each, and at least one",
         predicted.size(), truth.size());
  }
  RegressionTally tally;
  for (std::size_t row = 0; row < truth.size(); ++row) tally.add(truth[row], predicted[row]);
  return tally.scores();
}

}  // namespace hingewood
