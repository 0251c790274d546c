#include "hingewood/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "core/fail.hpp"
#include "data/memory_limit.hpp"

namespace hingewood {
namespace {

/// The scores of one class and of the rest, rising.
struct Sides {
  std::vector<double> positives;
  std::vector<double> negatives;
};

Sides sorted_sides(std::span<const std::int32_t> truth, std::span<const double> scores,
                   std::int32_t positive) {
  if (truth.size() != scores.size()) {
    fail("there are {} scores for {} rows; give one for each", scores.size(), truth.size());
  }
  Sides sides;
  for (std::size_t row = 0; row < truth.size(); ++row) {
    if (std::isnan(scores[row])) fail("the score of row {} is NaN; give a number", row);
    (truth[row] == positive ? sides.positives : sides.negatives).push_back(scores[row]);
  }
  std::ranges::sort(sides.positives);
  std::ranges::sort(sides.negatives);
  return sides;
}

/// Visits the point of each distinct score, falling. Returns false if a side is empty.
bool walk_curve(Sides sides, const std::function<void(const CurvePoint&)>& visit) {
  if (sides.positives.empty() || sides.negatives.empty()) return false;
  const auto positives = static_cast<double>(sides.positives.size());
  const auto negatives = static_cast<double>(sides.negatives.size());
  const auto top = [](const std::vector<double>& side) {
    return side.empty() ? -std::numeric_limits<double>::infinity() : side.back();
  };
  while (!sides.positives.empty() || !sides.negatives.empty()) {
    const double threshold = std::max(top(sides.positives), top(sides.negatives));
    for (std::vector<double>* side : {&sides.positives, &sides.negatives}) {
      while (!side->empty() && side->back() == threshold) side->pop_back();
    }
    const double hits = positives - static_cast<double>(sides.positives.size());
    const double alarms = negatives - static_cast<double>(sides.negatives.size());
    visit({threshold, alarms / negatives, hits / positives, hits / (hits + alarms)});
  }
  return true;
}

}  // namespace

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
  const auto [positives, negatives] = sorted_sides(truth, scores, positive);
  if (positives.empty() || negatives.empty()) return std::nullopt;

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

std::vector<CurvePoint> threshold_curve(std::span<const std::int32_t> truth,
                                        std::span<const double> scores, std::int32_t positive) {
  std::vector<CurvePoint> points = {{std::numeric_limits<double>::infinity()}};
  if (!walk_curve(sorted_sides(truth, scores, positive),
                  [&](const CurvePoint& point) { points.push_back(point); }))
    points.clear();
  return points;
}

std::optional<double> average_precision(std::span<const std::int32_t> truth,
                                        std::span<const double> scores, std::int32_t positive) {
  double area = 0;
  double recall = 0;
  const bool exists =
      walk_curve(sorted_sides(truth, scores, positive), [&](const CurvePoint& point) {
        area += (point.recall - recall) * point.precision;
        recall = point.recall;
      });
  return exists ? std::optional(std::min(area, 1.0)) : std::nullopt;
}

}  // namespace hingewood
