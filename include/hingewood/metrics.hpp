#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hingewood/context.hpp"
#include "hingewood/model.hpp"
#include "hingewood/table.hpp"
#include "hingewood/weights.hpp"

namespace hingewood {

// Wherever `weights` is taken, it is empty or has one of 0 or more for each row.

/// The weight of the rows: `confusion[true class][predicted class]`.
using Confusion = std::vector<std::vector<double>>;

/// Throws unless the lists are equally long and every class is from 0 up to `class_count`.
Confusion confusion_matrix(std::span<const std::int32_t> truth,
                           std::span<const std::int32_t> predicted, std::size_t class_count,
                           std::span<const double> weights = {});

/// The share of the weight on the diagonal; NaN if there is none.
double accuracy(const Confusion& confusion);

/// The chance that a row of class `positive` scores above a row of another class; a tie counts
/// half. Empty unless there are rows of both. Throws unless each row has a score that is not NaN.
std::optional<double> auroc(std::span<const std::int32_t> truth, std::span<const double> scores,
                            std::int32_t positive, std::span<const double> weights = {});

/// Rows that score `threshold` or more are called positive.
struct CurvePoint {
  double threshold = 0;
  double false_positive_rate = 0;
  double recall = 0;  ///< The true positive rate.
  double precision = 1;
};

/// The ROC and the precision-recall curve of class `positive` against the rest: a point at an
/// infinite threshold, then one for each distinct score, falling. Empty and throws as `auroc` does.
std::vector<CurvePoint> threshold_curve(std::span<const std::int32_t> truth,
                                        std::span<const double> scores, std::int32_t positive,
                                        std::span<const double> weights = {});

/// Each step of recall times its precision, without interpolation. Empty and throws as `auroc`.
std::optional<double> average_precision(std::span<const std::int32_t> truth,
                                        std::span<const double> scores, std::int32_t positive,
                                        std::span<const double> weights = {});

/// With two classes, those from `precision` to `average_precision` are the positive class's. With
/// more they are the plain mean of each class against the rest.
enum class Metric : std::uint8_t {
  accuracy,
  balanced_accuracy,
  precision,
  recall,
  f1,
  auroc,
  average_precision,
  log_loss,
  rmse,
  mae,
  r2,
  median_ae,  ///< The median absolute error.
  mape,       ///< The mean absolute percentage error. It needs true values other than 0.
  mean_cost,  ///< For each row, of the mistakes. It needs costs.
};

/// The enumerator's name, which flags and JSON use.
std::string_view metric_name(Metric metric);

/// For people, such as "Balanced accuracy".
std::string_view metric_title(Metric metric);

/// The inverse of `metric_name`. Throws `ParameterError` for any other text.
Metric parse_metric(std::string_view name);

/// `Task::classify` or `Task::regress`.
Task metric_task(Metric metric);

/// Whether lower is better.
bool is_loss(Metric metric);

/// A metric's value for people, such as "97.50%" or "0.9931".
std::string metric_text(Metric metric, double value);

struct Interval {
  double low = 0;
  double high = 0;
};

struct Score {
  Metric metric = Metric::accuracy;
  double value = 0;
  /// What a constant or a blind guess gets on the same rows, such as their commonest class or
  /// their mean. docs/tuning.md has it for each metric.
  double baseline = 0;
  /// An approximate 95% interval for the luck of which rows were scored.
  std::optional<Interval> interval = std::nullopt;
  /// From cross-validation: the value in each fold that has one, and their standard deviation.
  std::vector<double> folds = {};
  double spread = 0;
};

/// What predictions are scored against.
struct Truth {
  /// To classify. A class from `class_count` on is one that the model lacks.
  std::vector<std::int32_t> classes = {};
  std::size_t class_count = 0;
  std::int32_t positive = 1;         ///< Of two classes.
  std::vector<double> values = {};   ///< To regress, in place of the above.
  std::vector<double> weights = {};  ///< A row with a weight of 0 is not scored.
  std::vector<double> costs = {};    ///< Empty, or as in `Model::costs`. Other classes cost 1.

  [[nodiscard]] std::size_t rows() const { return classes.size() + values.size(); }

  [[nodiscard]] double cost_of(std::int32_t label) const {
    return static_cast<std::size_t>(label) < costs.size() ? costs[label] : 1;
  }

  /// A copy of the listed rows.
  [[nodiscard]] Truth take(std::span<const std::size_t> listed) const;
};

/// Every metric that these rows define, in the order of `Metric`. Ranking uses the per-class
/// decision values, or else the probabilities. Throws unless each row has a prediction, and some
/// have weight.
std::vector<Score> all_scores(const Truth& truth, const Predictions& predictions,
                              const Context& context = {});

/// `all_scores` for rows that count once. Of two classes the second is positive.
std::vector<Score> class_scores(std::span<const std::int32_t> truth, const Predictions& predictions,
                                std::size_t class_count, const Context& context = {});

/// Likewise for values. R2 needs a truth that is not constant.
std::vector<Score> value_scores(std::span<const double> truth, std::span<const double> predicted);

/// Null if `scores` lacks the metric.
const Score* find_score(std::span<const Score> scores, Metric metric);

struct RegressionScores {
  double rmse = 0;
  double mae = 0;
  std::optional<double> r2;  ///< Empty if the true values are all the same.
};

/// An SVM classifier's max(0, 1 - y f(x)) for each row and each of `Model::contrasts()`, row-major:
/// 0 outside the margin, up to 1 inside it, and more on the wrong side. It is 0 where a function
/// ignores the row's class. `classes` holds each row's index into `Model::labels()`.
std::vector<double> slack(const Model& model, const Table& table,
                          std::span<const std::int32_t> classes, const Context& context = {});

/// How well intervals or prediction sets did.
struct RangeScores {
  double wanted = 0;    ///< The coverage that was asked for.
  double coverage = 0;  ///< The share of the rows whose truth they hold.
  double width = 0;     ///< The mean length of an interval, or the mean count of labels in a set.
};

/// One class against the rest. A share of no rows is 0.
struct ClassScores {
  std::int32_t index = 0;  ///< Into `Evaluation::labels`.
  std::string label;
  double weight = 0;  ///< Of its rows.
  double precision = 0;
  double recall = 0;
  double f1 = 0;
};

/// A row that a model gets badly wrong, or a strong anomaly.
struct WorstRow {
  std::size_t row = 0;  ///< Counted from 0 through all the data.
  /// As `Evaluation::loss` names it.
  double loss = 0;
  double share = 0;        ///< Of the loss of all the rows, by weight. An anomaly has none.
  std::size_t line = 0;    ///< In its file, or 0.
  std::string truth = {};  ///< Empty for an outlier detector without labels.
  std::string prediction = {};
  double error = 0;                    ///< A regressor's prediction minus the truth.
  std::vector<std::string> kept = {};  ///< Its cell in each of `ScoreOptions::keep`.
};

struct Evaluation {
  std::size_t rows = 0;       ///< Those that were scored.
  double weight = 0;          ///< Of them all.
  std::string weight_column;  ///< Where their weights came from, or empty.
  std::vector<Score> scores;  ///< Every metric that the rows define, in the order of `Metric`.
  std::optional<RegressionScores> regression;
  std::optional<double> outliers;  ///< The weight of the rows that an outlier detector rejects.
  std::string outlier_label;       ///< What the rows call a true outlier, if any is one.
  std::optional<double> cost;      ///< Of all the mistakes, if there are costs.
  std::optional<RangeScores> ranges;
  /// With `ScoreOptions::by`: that column, and each of its values with its rows' evaluation.
  std::string by;
  std::vector<std::string> group_names;
  std::vector<Evaluation> groups;
  /// With `ScoreOptions::worst`: the rows, what they are ranked by, and the kept columns.
  std::vector<WorstRow> worst;
  std::string loss;
  std::vector<std::string> kept;

  // The rest is for rows with true classes, and otherwise `labels` is empty.
  double accuracy = 0;
  /// With over two classes, the mean of each class present against the rest. Empty if the rows are
  /// all of one class.
  std::optional<double> auroc;
  /// The model's labels, then any that only these rows have. They index `confusion`.
  std::vector<std::string> labels;
  std::optional<std::int32_t> positive;  ///< An index into `labels`, for a model of two classes.
  Confusion confusion;
  std::vector<ClassScores> classes;  ///< Those that have rows or were predicted, by rising F1.
};

struct ScoreOptions {
  Weights weights = {};
  /// The label of the positive class, in place of the model's. For an outlier detector it is the
  /// label that marks the outliers.
  std::string positive = {};
  LabelWeights costs = {};  ///< To score by, in place of the model's. They change no prediction.
  std::optional<double> coverage = std::nullopt;  ///< As in `Extras`.
  std::string by = {};                            ///< A column whose values group the rows.
  std::size_t worst = 0;               ///< How many of the rows with the largest loss to list.
  std::vector<std::string> keep = {};  ///< Columns to show for those rows.
};

/// Scores a model on labelled rows. An empty `target` means the labels that came with LIBSVM or IDX
/// data, or else the column that was the target in training. An outlier detector needs no labels,
/// and is scored by any two: -1 or "outlier" beside 1 or "inlier", and else the rarer, is an
/// outlier.
Evaluation evaluate(const Model& model, const Table& table, std::string_view target,
                    const ScoreOptions& options, const Context& context = {});

/// The same with each row's label or value in a column of its own.
Evaluation evaluate(const Model& model, const Table& table, const Column& truth,
                    const ScoreOptions& options, const Context& context = {});

inline Evaluation evaluate(const Model& model, const Table& table, std::string_view target = {},
                           const Context& context = {}) {
  return evaluate(model, table, target, ScoreOptions(), context);
}

}  // namespace hingewood
