#include "select/row_scores.hpp"

#include <algorithm>

#include "select/class_scores.hpp"
#include "select/intervals.hpp"

namespace hingewood {

std::vector<std::size_t> rows_with_weight(const Examples& examples) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < examples.features.rows(); ++row) {
    if (examples.weights.empty() || examples.weights[row] > 0) rows.push_back(row);
  }
  return rows;
}

Extras scoring_extras(const Model& model) {
  if (model.task() == Task::regress) return {};
  return {model.trees().empty() ? Decisions::per_class : Decisions::none,
          model.has_probabilities()};
}

std::optional<Score> score_rows(Metric metric, const Examples& examples,
                                std::span<const std::size_t> rows, const Predictions& predictions,
                                const Context& context) {
  if (rows.empty()) return std::nullopt;
  if (examples.task == Task::regress) {
    const auto scores = value_scores(pick(examples.values, rows), predictions.values);
    const Score* score = find_score(scores, metric);
    return score == nullptr ? std::nullopt : std::optional(*score);
  }
  const auto truth = pick(examples.classes.codes, rows);
  return class_score(metric, evidence_of(truth, predictions, examples.classes.labels.size()),
                     context);
}

Score mean_of_folds(std::span<const Score> folds) {
  Score mean = {folds.front().metric};
  Moments values;
  Moments baselines;
  for (const Score& fold : folds) {
    mean.folds.push_back(fold.value);
    values.add(fold.value);
    baselines.add(fold.baseline);
  }
  mean.value = values.mean();
  mean.spread = values.deviation();
  mean.baseline = baselines.mean();
  return mean;
}

Context stretch(const Context& context, double begin, double end) {
  Context part = context;
  if (context.on_progress) {
    part.on_progress = [report = context.on_progress, begin, end](double fraction) {
      report(std::min(begin + (fraction * (end - begin)), end));
    };
  }
  return part;
}

}  // namespace hingewood
