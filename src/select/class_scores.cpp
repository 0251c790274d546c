#include "select/class_scores.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "select/intervals.hpp"

namespace hingewood {
namespace {

/// One class against the rest.
struct Counts {
  double actual = 0;
  double called = 0;
  double right = 0;
};

std::vector<Counts> count_classes(const ClassEvidence& evidence) {
  const auto highest = static_cast<std::size_t>(std::ranges::max(evidence.truth));
  std::vector<Counts> counts(std::max(evidence.class_count, highest + 1));
  for (std::size_t row = 0; row < evidence.truth.size(); ++row) {
    Counts& own = counts[static_cast<std::size_t>(evidence.truth[row])];
    ++own.actual;
    ++counts[static_cast<std::size_t>(evidence.predicted[row])].called;
    if (evidence.truth[row] == evidence.predicted[row]) ++own.right;
  }
  return counts;
}

Score share_score(Metric metric, double part, double whole, double baseline) {
  const double share = whole > 0 ? part / whole : 0;
  return {metric, share, baseline, wilson_interval(share, whole)};
}

/// The plain mean of each class's score. Errors on `separate` rows partly cancel, and others may
/// all lean one way.
std::optional<Score> mean_of_classes(std::span<const Score> scores, bool separate) {
  if (scores.empty()) return std::nullopt;
  Score mean = {scores.front().metric};
  double below = 0;
  double above = 0;
  const auto join = [&](double sum, double reach) {
    return separate ? std::hypot(sum, reach) : sum + reach;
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

/// `call_rate` is how often the baseline names this class.
Score counted_score(Metric metric, const Counts& counts, double rows, double call_rate) {
  const double share = counts.actual / rows;
  if (metric == Metric::precision) return share_score(metric, counts.right, counts.called, share);
  if (metric != Metric::f1) return share_score(metric, counts.right, counts.actual, call_rate);
  // F1 is a rising function of a plain share: the hits among the rows that are or are called so.
  const auto to_f1 = [](double overlap) { return 2 * overlap / (1 + overlap); };
  const double either = counts.actual + counts.called - counts.right;
  const double overlap = either > 0 ? counts.right / either : 0;
  const Interval interval = wilson_interval(overlap, either);
  return {metric, to_f1(overlap), share > 0 ? 2 * share * call_rate / (share + call_rate) : 0,
          Interval{to_f1(interval.low), to_f1(interval.high)}};
}

std::optional<Score> confusion_score(Metric metric, const ClassEvidence& evidence) {
  const std::vector<Counts> counts = count_classes(evidence);
  const auto rows = static_cast<double>(evidence.truth.size());
  if (metric == Metric::accuracy) {
    double right = 0;
    for (const Counts& each : counts) right += each.right;
    return share_score(metric, right, rows,
                       std::ranges::max(counts, {}, &Counts::actual).actual / rows);
  }
  const bool balances = metric == Metric::balanced_accuracy;
  if (!balances && evidence.class_count == 2) return counted_score(metric, counts[1], rows, 1);
  std::vector<Score> scores;
  for (const Counts& each : counts) {
    if (each.actual > 0 || (!balances && each.called > 0))
      scores.push_back(counted_score(metric, each, rows, each.actual / rows));
  }
  return mean_of_classes(scores, metric != Metric::f1);
}

/// The rows that make a share as uncertain as Hanley and McNeil's variance makes this area. Their
/// variance has the factor area x (1 - area), which is cancelled here so that 0 and 1 need no care.
double effective_rows(double area, double positives, double negatives) {
  return positives * negatives /
         (1 + ((positives - 1) * (1 - area) / (2 - area)) + ((negatives - 1) * area / (1 + area)));
}

std::optional<Score> ranking_score(Metric metric, const ClassEvidence& evidence,
                                   const Context& context) {
  const std::size_t width = evidence.ranks_per_row;
  const auto rows = static_cast<double>(evidence.truth.size());
  std::vector<double> ranks(evidence.truth.size());
  std::vector<Score> scores;
  for (std::size_t column = width == 2 ? 1 : 0; column < width; ++column) {
    context.throw_if_cancelled();
    for (std::size_t row = 0; row < ranks.size(); ++row)
      ranks[row] = evidence.rank((row * width) + column);
    const auto positive = width == 1 ? 1 : static_cast<std::int32_t>(column);
    const auto positives = static_cast<double>(std::ranges::count(evidence.truth, positive));
    if (metric == Metric::auroc) {
      if (const auto area = auroc(evidence.truth, ranks, positive)) {
        const double worth = effective_rows(*area, positives, rows - positives);
        scores.push_back({metric, *area, 0.5, wilson_interval(*area, worth)});
      }
    } else if (const auto area = average_precision(evidence.truth, ranks, positive)) {
      scores.push_back({metric, *area, positives / rows, wilson_interval(*area, positives)});
    }
  }
  return mean_of_classes(scores, false);
}

std::optional<Score> log_loss(const ClassEvidence& evidence) {
  if (evidence.likelihoods.empty()) return std::nullopt;
  // As in scikit-learn, so that one confident mistake does not make the loss infinite.
  constexpr double least = std::numeric_limits<double>::epsilon();
  Moments losses;
  for (const double likelihood : evidence.likelihoods)
    losses.add(-std::log(std::clamp(likelihood, least, 1 - least)));
  double entropy = 0;
  for (const Counts& counts : count_classes(evidence)) {
    const double share = counts.actual / static_cast<double>(evidence.truth.size());
    if (share > 0) entropy -= share * std::log(share);
  }
  return Score{Metric::log_loss, losses.mean(), entropy, losses.loss_interval()};
}

void check_predictions(std::span<const std::int32_t> truth, const Predictions& predictions,
                       std::size_t class_count) {
  const std::size_t rows = truth.size();
  if (rows == 0 || predictions.classes.size() != rows) {
    fail("there are {} predictions for {} rows; give one for each, and at least one",
         predictions.classes.size(), rows);
  }
  for (std::size_t row = 0; row < rows; ++row) {
    if (truth[row] < 0 || static_cast<std::size_t>(predictions.classes[row]) >= class_count) {
      fail("row {} has the classes {} and {}; number them from 0 up to {}", row, truth[row],
           predictions.classes[row], class_count);
    }
  }
  const auto fits = [&](const std::vector<double>& list, std::size_t width) {
    return list.empty() || list.size() == rows * width;
  };
  if (!fits(predictions.decisions, class_count == 2 ? 1 : class_count) ||
      !fits(predictions.probabilities, class_count)) {
    fail(
        "the decision values or probabilities do not suit {} rows of {} classes; predict with "
        "per-class decisions",
        rows, class_count);
  }
}

}  // namespace

ClassEvidence evidence_of(std::span<const std::int32_t> truth, const Predictions& predictions,
                          std::size_t class_count) {
  check_predictions(truth, predictions, class_count);
  const std::span<const double> ranks =
      predictions.decisions.empty() ? predictions.probabilities : predictions.decisions;
  ClassEvidence evidence = {truth, predictions.classes, class_count, ranks.size() / truth.size(),
                            [ranks](std::size_t position) { return ranks[position]; }};
  if (predictions.probabilities.empty()) return evidence;
  for (std::size_t row = 0; row < truth.size(); ++row) {
    const auto code = static_cast<std::size_t>(truth[row]);
    evidence.likelihoods.push_back(
        code < class_count ? predictions.probabilities[(row * class_count) + code] : 0);
  }
  return evidence;
}

std::optional<Score> class_score(Metric metric, const ClassEvidence& evidence,
                                 const Context& context) {
  if (metric <= Metric::f1) return confusion_score(metric, evidence);
  if (metric == Metric::log_loss) return log_loss(evidence);
  return ranking_score(metric, evidence, context);
}

std::vector<Score> class_scores(const ClassEvidence& evidence, const Context& context) {
  std::vector<Score> scores;
  for (int index = 0; index <= static_cast<int>(Metric::log_loss); ++index) {
    if (const auto score = class_score(static_cast<Metric>(index), evidence, context))
      scores.push_back(*score);
  }
  return scores;
}

std::vector<Score> class_scores(std::span<const std::int32_t> truth, const Predictions& predictions,
                                std::size_t class_count, const Context& context) {
  return class_scores(evidence_of(truth, predictions, class_count), context);
}

}  // namespace hingewood
