#include "metrics/scores.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "core/fail.hpp"
#include "core/row_list.hpp"
#include "metrics/intervals.hpp"

namespace hingewood::metrics {
namespace {

void for_each_list(const auto& visit) {
  visit(&Predictions::classes);
  visit(&Predictions::values);
  visit(&Predictions::decisions);
  visit(&Predictions::probabilities);
  visit(&Predictions::intervals);
  visit(&Predictions::sets);
  visit(&Predictions::quantiles);
}

void check_predictions(const Truth& truth, const Predictions& predictions) {
  const std::size_t rows = truth.rows();
  const std::size_t given =
      truth.classes.empty() ? predictions.values.size() : predictions.classes.size();
  if (rows == 0 || given != rows)
    fail("there are {} predictions for {} rows; give one for each, and at least one", given, rows);
  if (truth.classes.empty()) return;
  const std::size_t count = truth.class_count;
  for (std::size_t row = 0; row < rows; ++row) {
    if (truth.classes[row] < 0 || static_cast<std::size_t>(predictions.classes[row]) >= count) {
      fail("row {} has the classes {} and {}; number them from 0 up to {}", row, truth.classes[row],
           predictions.classes[row], count);
    }
  }
  if (truth.positive != 0 && truth.positive != 1)
    fail("the positive class is {}; give 0 or 1", truth.positive);
  const auto fits = [&](const std::vector<double>& list, std::size_t width) {
    return list.empty() || list.size() == rows * width;
  };
  if (!fits(predictions.decisions, count == 2 ? 1 : count) ||
      !fits(predictions.probabilities, count)) {
    fail(
        "the decision values or probabilities do not suit {} rows of {} classes; predict with "
        "per-class decisions",
        rows, count);
  }
}

}  // namespace

void check_weight_count(std::span<const double> weights, std::size_t rows) {
  if (!weights.empty() && weights.size() != rows)
    fail("there are {} weights for {} rows; give one for each row", weights.size(), rows);
}

RowWeights normalised(std::span<const double> weights, std::size_t rows) {
  check_weight_count(weights, rows);
  RowWeights scaled(weights.begin(), weights.end());
  if (!std::ranges::all_of(weights, [](double each) { return each >= 0 && std::isfinite(each); }))
    fail("a weight is negative or not finite; give weights of 0 or more");
  const double most = weights.empty() ? 0 : std::ranges::max(weights);
  const double unit = most > 0 ? std::ldexp(1.0, std::ilogb(most)) : 1;
  for (double& weight : scaled) weight /= unit;
  scaled.resize(rows, 1);
  return scaled;
}

std::vector<std::optional<Score>> scores_under(Metric metric, const Truth& truth,
                                               const Predictions& predictions,
                                               std::span<const RowWeights> weightings,
                                               const Context& context) {
  check_predictions(truth, predictions);
  std::vector<std::optional<Score>> scores(weightings.size());
  if (truth.classes.empty() != (metric_task(metric) == Task::regress)) return scores;
  if (is_ranking(metric)) return ranking_scores(metric, truth, predictions, weightings, context);
  std::ranges::transform(weightings, scores.begin(), [&](const RowWeights& weights) {
    if (std::ranges::max(weights) == 0) return std::optional<Score>();
    if (metric == Metric::log_loss) return log_loss(truth, predictions, weights);
    if (metric == Metric::mean_cost) return mean_cost(truth, predictions, weights);
    return (truth.classes.empty() ? value_score : label_score)(metric, truth, predictions, weights);
  });
  return scores;
}

std::optional<Score> score_of(Metric metric, const Truth& truth, const Predictions& predictions,
                              const Context& context) {
  const RowWeights weights = normalised(truth.weights, truth.rows());
  return scores_under(metric, truth, predictions, {&weights, 1}, context).front();
}

Evaluation evaluation_of(const Truth& truth, const Predictions& predictions,
                         std::vector<std::string> labels, const Context& context) {
  Evaluation result;
  const std::vector<double>& weights = truth.weights;
  result.rows = predictions.classes.size() + predictions.values.size() -
                static_cast<std::size_t>(std::ranges::count(weights, 0.0));
  result.weight = weights.empty() ? static_cast<double>(result.rows)
                                  : std::accumulate(weights.begin(), weights.end(), 0.0);
  if (truth.rows() == 0) return result;
  result.scores = all_scores(truth, predictions, context);
  copy_main_scores(result);
  if (truth.classes.empty()) return result;
  result.labels = std::move(labels);
  result.confusion =
      confusion_matrix(truth.classes, predictions.classes, result.labels.size(), weights);
  result.classes = each_class(truth, predictions, result.labels);
  if (truth.class_count == 2) result.positive = truth.positive;
  if (truth.costs.empty()) return result;
  double& cost = result.cost.emplace(0);
  for (std::int32_t label = 0; label < std::ssize(result.labels); ++label) {
    for (std::int32_t called = 0; called < std::ssize(result.labels); ++called)
      cost += called == label ? 0 : truth.cost_of(label) * result.confusion[label][called];
  }
  return result;
}

void copy_main_scores(Evaluation& evaluation) {
  RegressionScores errors;
  for (const Score& score : evaluation.scores) {
    if (score.metric == Metric::accuracy) evaluation.accuracy = score.value;
    if (score.metric == Metric::auroc) evaluation.auroc = score.value;
    if (score.metric == Metric::rmse) errors.rmse = score.value;
    if (score.metric == Metric::mae) errors.mae = score.value;
    if (score.metric == Metric::r2) errors.r2 = score.value;
  }
  if (find_score(evaluation.scores, Metric::rmse) != nullptr) evaluation.regression = errors;
}

void append(Predictions& predictions, const Predictions& more) {
  for_each_list([&](auto list) {
    (predictions.*list).insert((predictions.*list).end(), (more.*list).begin(), (more.*list).end());
  });
  predictions.decisions_per_row = more.decisions_per_row;
}

Predictions take(const Predictions& predictions, std::span<const std::size_t> listed) {
  const std::size_t rows = predictions.classes.size() + predictions.values.size();
  Predictions part;
  for_each_list([&](auto list) {
    const std::span all = predictions.*list;
    const std::size_t width = all.size() / rows;
    for (const std::size_t row : listed)
      std::ranges::copy(all.subspan(row * width, width), std::back_inserter(part.*list));
  });
  part.decisions_per_row = predictions.decisions_per_row;
  return part;
}

RangeScores range_scores(const Truth& truth, const Predictions& predictions, double wanted) {
  const RowWeights weights = normalised(truth.weights, truth.rows());
  double covered = 0;
  Moments widths;
  for (std::size_t row = 0; row < truth.values.size(); ++row) {
    const double lower = predictions.intervals[2 * row];
    const double upper = predictions.intervals[(2 * row) + 1];
    covered += lower <= truth.values[row] && truth.values[row] <= upper ? weights[row] : 0;
    widths.add(upper - lower, weights[row]);
  }
  for (std::size_t row = 0; row < truth.classes.size(); ++row) {
    const auto set =
        std::span(predictions.sets).subspan(row * truth.class_count, truth.class_count);
    const auto label = static_cast<std::size_t>(truth.classes[row]);
    covered += label < set.size() && set[label] == 1 ? weights[row] : 0;
    widths.add(static_cast<double>(std::ranges::count(set, 1)), weights[row]);
  }
  return {wanted, covered / std::accumulate(weights.begin(), weights.end(), 0.0), widths.mean()};
}

}  // namespace hingewood::metrics

namespace hingewood {

Truth Truth::take(std::span<const std::size_t> listed) const {
  return {gather_if_any(classes, listed), class_count, positive, gather_if_any(values, listed),
          gather_if_any(weights, listed), costs};
}

std::vector<Score> all_scores(const Truth& truth, const Predictions& predictions,
                              const Context& context) {
  std::vector<Score> scores;
  for (int index = 0; index <= static_cast<int>(Metric::mean_cost); ++index) {
    if (const auto score =
            metrics::score_of(static_cast<Metric>(index), truth, predictions, context))
      scores.push_back(*score);
  }
  if (scores.empty()) fail("every weight is zero; give some rows a weight above 0");
  return scores;
}

std::vector<Score> class_scores(std::span<const std::int32_t> truth, const Predictions& predictions,
                                std::size_t class_count, const Context& context) {
  return all_scores({{truth.begin(), truth.end()}, class_count}, predictions, context);
}

std::vector<Score> value_scores(std::span<const double> truth, std::span<const double> predicted) {
  Predictions predictions;
  predictions.values.assign(predicted.begin(), predicted.end());
  return all_scores({.values = {truth.begin(), truth.end()}}, predictions);
}

}  // namespace hingewood
