// The metrics of predicted classes and of probabilities.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/fail.hpp"
#include "data/memory_limit.hpp"
#include "metrics/intervals.hpp"
#include "metrics/scores.hpp"

namespace hingewood::metrics {
namespace {

/// One class against the rest.
struct Counts {
  WeightSum actual;
  WeightSum called;
  WeightSum either;
  double right = 0;
};

struct Tally {
  std::vector<Counts> classes;
  WeightSum rows;
};

Tally count_classes(const Truth& truth, const Predictions& predictions, const RowWeights& weights) {
  const auto highest = static_cast<std::size_t>(std::ranges::max(truth.classes));
  Tally tally = {std::vector<Counts>(std::max(truth.class_count, highest + 1)), {}};
  for (std::size_t row = 0; row < weights.size(); ++row) {
    Counts& own = tally.classes[truth.classes[row]];
    Counts& called = tally.classes[predictions.classes[row]];
    for (WeightSum* sum : {&tally.rows, &own.actual, &own.either, &called.called})
      sum->add(weights[row]);
    if (&own == &called) {
      own.right += weights[row];
    } else {
      called.either.add(weights[row]);
    }
  }
  return tally;
}

Score share_score(Metric metric, double part, const WeightSum& whole, double baseline) {
  const double share = whole.total > 0 ? std::min(part / whole.total, 1.0) : 0;
  return {metric, share, baseline, wilson_interval(share, whole.effective_rows())};
}

/// `call_rate` is how often the baseline names this class.
Score counted_score(Metric metric, const Counts& counts, double total, double call_rate) {
  const double share = counts.actual.total / total;
  if (metric == Metric::precision) return share_score(metric, counts.right, counts.called, share);
  if (metric != Metric::f1) return share_score(metric, counts.right, counts.actual, call_rate);
  // F1 is a rising function of a plain share: the hits among the rows that are or are called so.
  const auto to_f1 = [](double overlap) { return 2 * overlap / (1 + overlap); };
  const Score overlap = share_score(metric, counts.right, counts.either, 0);
  const Interval interval = overlap.interval.value_or(Interval{0, 1});
  return {metric, to_f1(overlap.value), share > 0 ? 2 * share * call_rate / (share + call_rate) : 0,
          Interval{to_f1(interval.low), to_f1(interval.high)}};
}

}  // namespace

std::optional<Score> mean_of_classes(std::span<const Score> scores, bool separate) {
  if (scores.empty()) return std::nullopt;
  Score mean = {scores.front().metric};
  double below = 0;
  double above = 0;
  const auto join = [&](double sum, double half_width) {
    return separate ? std::hypot(sum, half_width) : sum + half_width;
  };
  for (const Score& score : scores) {
    const Interval interval = score.interval.value_or(Interval{0, 1});
    mean.value += score.value;
    mean.baseline += score.baseline;
    below = join(below, score.value - interval.low);
    above = join(above, interval.high - score.value);
  }
  const auto count = static_cast<double>(scores.size());
  mean.interval = {std::max(mean.value - below, 0.0) / count,
                   std::min(mean.value + above, count) / count};
  mean.value /= count;
  mean.baseline /= count;
  return mean;
}

std::optional<Score> label_score(Metric metric, const Truth& truth, const Predictions& predictions,
                                 const RowWeights& weights) {
  const auto [counts, rows] = count_classes(truth, predictions, weights);
  if (metric == Metric::accuracy) {
    double right = 0;
    double commonest = 0;
    for (const Counts& each : counts) {
      right += each.right;
      commonest = std::max(commonest, each.actual.total);
    }
    return share_score(metric, right, rows, commonest / rows.total);
  }
  const bool balances = metric == Metric::balanced_accuracy;
  if (!balances && truth.class_count == 2)
    return counted_score(metric, counts[truth.positive], rows.total, 1);
  std::vector<Score> scores;
  for (const Counts& each : counts) {
    if ((balances ? each.actual : each.either).total > 0)
      scores.push_back(counted_score(metric, each, rows.total, each.actual.total / rows.total));
  }
  return mean_of_classes(scores, metric != Metric::f1);
}

std::vector<ClassScores> each_class(const Truth& truth, const Predictions& predictions,
                                    std::span<const std::string> labels) {
  RowWeights weights = truth.weights;
  weights.resize(truth.rows(), 1);
  const std::vector<Counts> counts = count_classes(truth, predictions, weights).classes;
  std::vector<ClassScores> classes;
  for (std::int32_t label = 0; label < std::ssize(counts); ++label) {
    const auto& [actual, called, either, right] = counts[label];
    if (either.total == 0) continue;
    classes.push_back({label, labels[label], actual.total, right > 0 ? right / called.total : 0,
                       right > 0 ? right / actual.total : 0,
                       2 * right / (actual.total + called.total)});
  }
  std::ranges::stable_sort(classes, {}, &ClassScores::f1);
  return classes;
}

std::optional<Score> log_loss(const Truth& truth, const Predictions& predictions,
                              const RowWeights& weights) {
  if (predictions.probabilities.empty()) return std::nullopt;
  // As in scikit-learn, so that one confident mistake does not make the loss infinite.
  constexpr double least = std::numeric_limits<double>::epsilon();
  const std::size_t width = truth.class_count;
  Moments losses;
  for (std::size_t row = 0; row < weights.size(); ++row) {
    const auto label = static_cast<std::size_t>(truth.classes[row]);
    const double likelihood = label < width ? predictions.probabilities[(row * width) + label] : 0;
    losses.add(-std::log(std::clamp(likelihood, least, 1 - least)), weights[row]);
  }
  double entropy = 0;
  const auto [counts, rows] = count_classes(truth, predictions, weights);
  for (const Counts& each : counts) {
    const double share = each.actual.total / rows.total;
    if (share > 0) entropy -= share * std::log(share);
  }
  return Score{Metric::log_loss, losses.mean(), entropy, losses.loss_interval()};
}

std::optional<Score> mean_cost(const Truth& truth, const Predictions& predictions,
                               const RowWeights& weights) {
  if (truth.costs.empty()) return std::nullopt;
  Moments costs;
  for (std::size_t row = 0; row < weights.size(); ++row) {
    const std::int32_t label = truth.classes[row];
    costs.add(label == predictions.classes[row] ? 0 : truth.cost_of(label), weights[row]);
  }
  // The baseline always names the class whose rows would cost most to miss.
  const auto [counts, rows] = count_classes(truth, predictions, weights);
  double all = 0;
  double saved = 0;
  for (std::int32_t label = 0; label < std::ssize(counts); ++label) {
    const double own = truth.cost_of(label) * (counts[label].actual.total / rows.total);
    all += own;
    saved = std::max(saved, own);
  }
  return Score{Metric::mean_cost, costs.mean(), all - saved, costs.loss_interval()};
}

}  // namespace hingewood::metrics

namespace hingewood {

Confusion confusion_matrix(std::span<const std::int32_t> truth,
                           std::span<const std::int32_t> predicted, std::size_t class_count,
                           std::span<const double> weights) {
  if (truth.size() != predicted.size())
    fail("there are {} predictions for {} rows; give one for each", predicted.size(), truth.size());
  metrics::normalised(weights, truth.size());  // Only for its checks.
  data::require_memory(std::pow(static_cast<double>(class_count), 2) * sizeof(double),
                       "the confusion matrix", "check that the target holds classes");
  Confusion confusion(class_count, std::vector<double>(class_count));
  for (std::size_t row = 0; row < truth.size(); ++row) {
    const auto actual = static_cast<std::size_t>(truth[row]);
    const auto guess = static_cast<std::size_t>(predicted[row]);
    if (std::max(actual, guess) >= class_count) {
      fail("row {} has the classes {} and {}; number them from 0 up to {}", row, truth[row],
           predicted[row], class_count);
    }
    confusion[actual][guess] += weights.empty() ? 1 : weights[row];
  }
  return confusion;
}

double accuracy(const Confusion& confusion) {
  double right = 0;
  double total = 0;
  for (std::size_t index = 0; index < confusion.size(); ++index) {
    right += confusion[index].at(index);
    total = std::accumulate(confusion[index].begin(), confusion[index].end(), total);
  }
  return total == 0 ? std::nan("") : right / total;
}

}  // namespace hingewood
