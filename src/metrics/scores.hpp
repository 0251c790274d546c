#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hingewood/metrics.hpp"

namespace hingewood::metrics {

/// A weight for each row, of a size whose square is safe.
using RowWeights = std::vector<double>;

/// Throws unless `weights` is empty or has one for each row.
void check_weight_count(std::span<const double> weights, std::size_t rows);

/// `weights`, or else ones, times a power of two. Throws unless they suit so many rows.
RowWeights normalised(std::span<const double> weights, std::size_t rows);

/// The metric under each set of weights, in place of the truth's; the rows are ranked only once.
/// A score is empty if the rows or the predictions do not define it.
std::vector<std::optional<Score>> scores_under(Metric metric, const Truth& truth,
                                               const Predictions& predictions,
                                               std::span<const RowWeights> weightings,
                                               const Context& context);

/// Under the truth's own weights.
std::optional<Score> score_of(Metric metric, const Truth& truth, const Predictions& predictions,
                              const Context& context);

/// `labels` names every class of the truth.
Evaluation evaluation_of(const Truth& truth, const Predictions& predictions,
                         std::vector<std::string> labels, const Context& context);

/// Copies the values of the scores to the members that repeat them.
void copy_main_scores(Evaluation& evaluation);

/// Whether the metric depends only on the order of the rows, and so needs no labels.
inline bool is_ranking(Metric metric) {
  return metric == Metric::auroc || metric == Metric::average_precision;
}

/// Whether the metric scores the predicted classes themselves.
inline bool scores_labels(Metric metric) {
  return metric <= Metric::f1 || metric == Metric::mean_cost;
}

/// Whether the metric is in the target's unit.
inline bool has_unit(Metric metric) {
  return metric == Metric::rmse || metric == Metric::mae || metric == Metric::median_ae;
}

/// How much better `score` is than `other`.
inline double gain(Metric metric, double score, double other) {
  return is_loss(metric) ? other - score : score - other;
}

/// How strongly each row is taken for the class: its decision value, or else its probability.
std::vector<double> ranks_of(const Predictions& predictions, std::int32_t label);

/// Adds the rows of `more`.
void append(Predictions& predictions, const Predictions& more);

/// A copy of the listed rows.
Predictions take(const Predictions& predictions, std::span<const std::size_t> listed);

/// As `Evaluation::classes`.
std::vector<ClassScores> each_class(const Truth& truth, const Predictions& predictions,
                                    std::span<const std::string> labels);

/// What `worst_rows` ranks by, such as "squared error".
std::string_view loss_name(Task task, const Predictions& predictions);

/// The first three members of up to `count` rows with weight. Wrong labels come before right ones,
/// and count by their cost. `truth` has a weight for each row.
std::vector<WorstRow> worst_rows(Task task, const Truth& truth, const Predictions& predictions,
                                 std::size_t count);

/// Of predictions with intervals or sets.
RangeScores range_scores(const Truth& truth, const Predictions& predictions, double wanted);

// The parts of `scores_under`.
std::optional<Score> label_score(Metric metric, const Truth& truth, const Predictions& predictions,
                                 const RowWeights& weights);
std::optional<Score> log_loss(const Truth& truth, const Predictions& predictions,
                              const RowWeights& weights);
std::optional<Score> mean_cost(const Truth& truth, const Predictions& predictions,
                               const RowWeights& weights);
std::optional<Score> value_score(Metric metric, const Truth& truth, const Predictions& predictions,
                                 const RowWeights& weights);
std::vector<std::optional<Score>> ranking_scores(Metric metric, const Truth& truth,
                                                 const Predictions& predictions,
                                                 std::span<const RowWeights> weightings,
                                                 const Context& context);

/// The plain mean of each class's score. Errors on `separate` rows partly cancel, and others may
/// all lean one way.
std::optional<Score> mean_of_classes(std::span<const Score> scores, bool separate);

}  // namespace hingewood::metrics
