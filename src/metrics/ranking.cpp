// The metrics and curves of the order in which a model puts the rows.

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "metrics/intervals.hpp"
#include "metrics/scores.hpp"

namespace hingewood::metrics {
namespace {

/// The rows by falling score, for one class against the rest.
class RankedRows {
 public:
  RankedRows(std::span<const std::int32_t> truth, std::span<const double> scores,
             std::int32_t positive) {
    if (truth.size() != scores.size())
      fail("there are {} scores for {} rows; give one for each", scores.size(), truth.size());
    entries_.reserve(truth.size());
    for (std::size_t row = 0; row < truth.size(); ++row) {
      if (std::isnan(scores[row])) fail("the score of row {} is NaN; give a number", row);
      entries_.push_back({scores[row], row, truth[row] == positive});
    }
    std::ranges::stable_sort(entries_, std::greater(), &Entry::score);
  }

  struct Sides {
    WeightSum positives;
    WeightSum negatives;

    [[nodiscard]] bool has_both() const { return positives.total > 0 && negatives.total > 0; }
  };

  /// For each distinct score that has weight, calls `visit(score, before, after)` with the rows
  /// above it, and with those that reach it. Returns all the rows.
  template <class Visit>
  Sides walk(const RowWeights& weights, const Visit& visit) const {
    Sides before;
    Sides after;
    bool has_weight = false;
    for (const Entry& entry : entries_) {
      (entry.is_positive ? after.positives : after.negatives).add(weights[entry.row]);
      has_weight = has_weight || weights[entry.row] > 0;
      if (!has_weight || (&entry != &entries_.back() && (&entry + 1)->score == entry.score))
        continue;
      visit(entry.score, before, after);
      before = after;
      has_weight = false;
    }
    return after;
  }

  [[nodiscard]] std::optional<Score> auroc(const RowWeights& weights) const {
    double twice_area = 0;
    const Sides all = walk(weights, [&](double, const Sides& before, const Sides& after) {
      twice_area += (after.negatives.total - before.negatives.total) *
                    (before.positives.total + after.positives.total);
    });
    if (!all.has_both()) return std::nullopt;
    const double area = std::min(twice_area / (2 * all.positives.total * all.negatives.total), 1.0);
    // The rows that make a share as uncertain as Hanley and McNeil's variance makes this area. Its
    // factor area x (1 - area) is cancelled here, so that 0 and 1 need no care.
    const double positives = all.positives.effective_rows();
    const double negatives = all.negatives.effective_rows();
    const double effective_rows =
        positives * negatives /
        (1 + ((positives - 1) * (1 - area) / (2 - area)) + ((negatives - 1) * area / (1 + area)));
    return Score{Metric::auroc, area, 0.5, wilson_interval(area, effective_rows)};
  }

  [[nodiscard]] std::optional<Score> average_precision(const RowWeights& weights) const {
    double sum = 0;
    const Sides all = walk(weights, [&](double, const Sides& before, const Sides& after) {
      sum += (after.positives.total - before.positives.total) * precision(after);
    });
    if (!all.has_both()) return std::nullopt;
    const double area = std::min(sum / all.positives.total, 1.0);
    return Score{Metric::average_precision, area, precision(all),
                 wilson_interval(area, all.positives.effective_rows())};
  }

  static double precision(const Sides& called) {
    return called.positives.total / (called.positives.total + called.negatives.total);
  }

 private:
  struct Entry {
    double score;
    std::size_t row : 63;
    bool is_positive : 1;
  };

  std::vector<Entry> entries_;
};

}  // namespace

std::vector<double> ranks_of(const Predictions& predictions, std::int32_t label) {
  const std::vector<double>& all =
      predictions.decisions.empty() ? predictions.probabilities : predictions.decisions;
  std::vector<double> ranks(predictions.classes.size());
  const std::size_t width = all.size() / ranks.size();
  // A single decision value is the second class's.
  for (std::size_t row = 0; row < ranks.size(); ++row)
    ranks[row] = width > 1 ? all[(row * width) + label] : (label == 1 ? all[row] : -all[row]);
  return ranks;
}

std::vector<std::optional<Score>> ranking_scores(Metric metric, const Truth& truth,
                                                 const Predictions& predictions,
                                                 std::span<const RowWeights> weightings,
                                                 const Context& context) {
  std::vector<std::optional<Score>> scores(weightings.size());
  if (predictions.decisions.empty() && predictions.probabilities.empty()) return scores;
  const bool is_binary = truth.class_count == 2;
  std::vector by_class(is_binary ? 1 : truth.class_count, scores);
  parallel_for(by_class.size(), [&](std::size_t place) {
    context.throw_if_cancelled();
    const std::int32_t label = is_binary ? truth.positive : static_cast<std::int32_t>(place);
    const RankedRows ranked(truth.classes, ranks_of(predictions, label), label);
    std::ranges::transform(weightings, by_class[place].begin(), [&](const RowWeights& weights) {
      return metric == Metric::auroc ? ranked.auroc(weights) : ranked.average_precision(weights);
    });
  });
  for (std::size_t index = 0; index < scores.size(); ++index) {
    std::vector<Score> defined;
    for (const auto& own : by_class) {
      if (const std::optional<Score>& score = own[index]) defined.push_back(*score);
    }
    scores[index] = mean_of_classes(defined, false);
  }
  return scores;
}

}  // namespace hingewood::metrics

namespace hingewood {

using metrics::RankedRows;

std::optional<double> auroc(std::span<const std::int32_t> truth, std::span<const double> scores,
                            std::int32_t positive, std::span<const double> weights) {
  const auto score =
      RankedRows(truth, scores, positive).auroc(metrics::normalised(weights, truth.size()));
  return score ? std::optional(score->value) : std::nullopt;
}

std::optional<double> average_precision(std::span<const std::int32_t> truth,
                                        std::span<const double> scores, std::int32_t positive,
                                        std::span<const double> weights) {
  const auto score = RankedRows(truth, scores, positive)
                         .average_precision(metrics::normalised(weights, truth.size()));
  return score ? std::optional(score->value) : std::nullopt;
}

std::vector<CurvePoint> threshold_curve(std::span<const std::int32_t> truth,
                                        std::span<const double> scores, std::int32_t positive,
                                        std::span<const double> weights) {
  using Sides = RankedRows::Sides;
  std::vector<CurvePoint> points = {{std::numeric_limits<double>::infinity()}};
  const auto add = [&](double score, const Sides&, const Sides& called) {
    points.push_back(
        {score, called.negatives.total, called.positives.total, RankedRows::precision(called)});
  };
  const Sides all =
      RankedRows(truth, scores, positive).walk(metrics::normalised(weights, truth.size()), add);
  if (!all.has_both()) return {};
  for (CurvePoint& point : points) {
    point.false_positive_rate /= all.negatives.total;
    point.recall /= all.positives.total;
  }
  return points;
}

}  // namespace hingewood
