#include "select/fold_scores.hpp"

#include <algorithm>
#include <numeric>

#include "metrics/intervals.hpp"
#include "model/decision_rule.hpp"

namespace hingewood::select {

std::vector<std::size_t> rows_with_weight(const Examples& examples) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < examples.features.rows(); ++row) {
    if (examples.weights.empty() || examples.weights[row] > 0) rows.push_back(row);
  }
  return rows;
}

Truth truth_of(const Examples& examples) {
  if (examples.task == Task::regress)
    return {.values = examples.values, .weights = examples.weights};
  const Classes& classes = examples.classes;
  const auto positive =
      model::choose_positive({classes.labels, classes.codes, examples.weights}, examples.positive);
  return {classes.codes,        classes.labels.size(),
          positive.value_or(1), {},
          examples.weights,     model::costs_by_class(examples.rule.costs, classes.labels)};
}

std::optional<FoldScore> score_fold(Metric metric, const Truth& fold,
                                    const Predictions& predictions, const Context& context) {
  const auto score = metrics::score_of(metric, fold, predictions, context);
  if (!score) return std::nullopt;
  const std::vector<double>& weights = fold.weights;
  return FoldScore{*score, weights.empty() ? 1
                                           : std::reduce(weights.begin(), weights.end()) /
                                                 static_cast<double>(weights.size())};
}

Score mean_of_folds(std::span<const FoldScore> folds) {
  const double heaviest = std::ranges::max(folds, {}, &FoldScore::weight).weight;
  Score mean = {folds.front().score.metric};
  metrics::Moments values;
  metrics::Moments baselines;
  for (const auto& [score, weight] : folds) {
    mean.folds.push_back(score.value);
    values.add(score.value, weight / heaviest);
    baselines.add(score.baseline, weight / heaviest);
  }
  mean.value = values.mean();
  mean.spread = values.deviation();
  mean.baseline = baselines.mean();
  return mean;
}

}  // namespace hingewood::select
