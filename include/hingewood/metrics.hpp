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

namespace hingewood {

/// Counts of rows: `confusion[true class][predicted class]`.
using Confusion = std::vector<std::vector<std::size_t>>;

/// Throws unless the lists are equally long and every class is from 0 up to `class_count`.
Confusion confusion_matrix(std::span<const std::int32_t> truth,
                           std::span<const std::int32_t> predicted, std::size_t class_count);

/// The share of rows on the diagonal; NaN if there are no rows.
double accuracy(const Confusion& confusion);

/// The chance that a row of class `positive` scores above a row of another class; a tie counts
/// half. Empty unless there are rows of both. Throws unless each row has a score that is not NaN.
std::optional<double> auroc(std::span<const std::int32_t> truth, std::span<const double> scores,
                            std::int32_t positive);

struct RegressionScores {
  double rmse = 0;
  double mae = 0;
  std::optional<double> r2;  ///< Empty if the true values are all the same.
};

/// Throws unless the lists are equally long and not empty.
RegressionScores regression_scores(std::span<const double> truth,
                                   std::span<const double> predicted);

/// An SVM classifier's max(0, 1 - y f(x)) for each row and each of `Model::contrasts()`, row-major:
/// 0 outside the margin, up to 1 inside it, and more on the wrong side. It is 0 where a function
/// ignores the row's class. `classes` holds each row's index into `Model::labels()`.
std::vector<double> slack(const Model& model, const Table& table,
                          std::span<const std::int32_t> classes, const Context& context = {});

struct Evaluation {
  std::size_t rows = 0;  ///< Those that were scored.
  std::optional<RegressionScores> regression;
  std::optional<std::size_t> outliers;  ///< How many of the rows an outlier detector rejects.

  // The rest is for rows with true classes, and otherwise `labels` is empty.
  double accuracy = 0;
  /// With over two classes, the mean of each class present against the rest. Empty if the rows are
  /// all of one class.
  std::optional<double> auroc;
  /// The model's labels, then any that only these rows have. They index `confusion`.
  std::vector<std::string> labels;
  Confusion confusion;
};

/// Scores a model on labelled rows. An empty `target` means the labels that came with LIBSVM or IDX
/// data, or else the column that was the target in training. An outlier detector needs no labels;
/// it is scored by any that are 1 and -1, or "inlier" and "outlier".
Evaluation evaluate(const Model& model, const Table& table, std::string_view target = {},
                    const Context& context = {});

}  // namespace hingewood
