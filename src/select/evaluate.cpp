#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"
#include "hingewood/metrics.hpp"

namespace hingewood {
namespace {

/// The model's index for each of `found`. Labels that the model lacks are appended to `labels`.
std::vector<std::int32_t> match_labels(const Model& model, std::span<const std::string> found,
                                       std::vector<std::string>& labels) {
  const SpellingIndex known(model.labels());
  std::vector<std::int32_t> indices;
  for (const std::string& label : found) {
    auto index = known.find(label);
    if (model.label_kind() == LabelKind::boolean) {
      // Python writes True where R writes TRUE.
      for (std::size_t other = 0; other < model.labels().size(); ++other) {
        if (equal_ignoring_case(label, model.labels()[other])) index = other;
      }
    }
    indices.push_back(static_cast<std::int32_t>(index.value_or(labels.size())));
    if (!index) labels.push_back(label);
  }
  return indices;
}

std::optional<double> mean_auroc(const Predictions& predictions, std::span<const std::size_t> rows,
                                 std::span<const std::int32_t> truth, const Context& context) {
  const std::vector<double>& all =
      predictions.decisions.empty() ? predictions.probabilities : predictions.decisions;
  const std::size_t width = all.size() / predictions.classes.size();
  std::vector<double> scores(rows.size());
  double sum = 0;
  double count = 0;
  for (std::size_t column = 0; column < width; ++column) {
    context.throw_if_cancelled();
    for (std::size_t index = 0; index < rows.size(); ++index) {
      scores[index] = all[(rows[index] * width) + column];
    }
    if (const auto area =
            auroc(truth, scores, width == 1 ? 1 : static_cast<std::int32_t>(column))) {
      sum += *area;
      ++count;
    }
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

void note_unscored(const Table& table, std::size_t scored, const Context& context) {
  if (scored == 0) {
    fail("{} has no row with a label; fill in the target, or name another", table.title());
  }
  if (scored < table.rows()) {
    context.warn("left out " + counted(table.rows() - scored, "row") + " with no label");
  }
}

/// `indices` has the index into `result.labels` for each of `classes`.
void score_classes(const Table& table, const Classes& classes,
                   std::span<const std::int32_t> indices, const Predictions& predictions,
                   Evaluation& result, const Context& context) {
  std::vector<std::size_t> rows;
  std::vector<std::int32_t> truth;
  std::vector<std::int32_t> predicted;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (classes.codes[row] == Column::missing_code) continue;
    rows.push_back(row);
    truth.push_back(indices[static_cast<std::size_t>(classes.codes[row])]);
    predicted.push_back(predictions.classes[row]);
  }
  note_unscored(table, rows.size(), context);
  result.rows = rows.size();
  result.confusion = confusion_matrix(truth, predicted, result.labels.size());
  result.accuracy = accuracy(result.confusion);
  result.auroc = mean_auroc(predictions, rows, truth, context);
}

Predictions predict(const Model& model, const Table& table, std::string_view target,
                    const Context& context) {
  // A model that knows no names matches by position, so the target must not be among the columns.
  const bool by_position = !target.empty() && model.schema().features.empty();
  // What AUROC ranks the rows by.
  Extras scores;
  if (model.task() != Task::regress) {
    scores = model.trees().empty() ? Extras{Decisions::per_class} : Extras{.probabilities = true};
  }
  return model.predict_rows(by_position ? table.without(std::vector{std::string(target)}) : table,
                            scores, context);
}

Evaluation evaluate_classifier(const Model& model, const Table& table, std::string_view target,
                               const Context& context) {
  const Classes classes = find_classes(table.target(target));
  Evaluation result;
  result.labels.assign(model.labels().begin(), model.labels().end());
  const auto indices = match_labels(model, classes.labels, result.labels);
  if (const auto novel = std::span(result.labels).subspan(model.labels().size()); !novel.empty()) {
    if (novel.size() == classes.labels.size()) {
      fail("the labels of {} ({}) are none of the model's ({}); spell them as in training",
           table.title(), quote_list(novel), quote_list(model.labels()));
    }
    context.warn(fmt::format("rows labelled {} count as wrong, since training had no such class",
                             quote_list(novel)));
  }
  score_classes(table, classes, indices, predict(model, table, target, context), result, context);
  return result;
}

Evaluation evaluate_regressor(const Model& model, const Table& table, std::string_view target,
                              const Context& context) {
  const Column column = as_numeric(table.target(target), table);
  const std::vector<double> values = predict(model, table, target, context).values;
  std::vector<double> truth;
  std::vector<double> predicted;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const double value = column.numbers()[row];
    if (std::isinf(value)) {
      fail("{}: the target is {}; correct it, or remove the row", table.place(row), value);
    }
    if (std::isnan(value)) continue;
    truth.push_back(value);
    predicted.push_back(values[row]);
  }
  note_unscored(table, truth.size(), context);
  Evaluation result;
  result.rows = truth.size();
  result.regression = regression_scores(truth, predicted);
  return result;
}

/// The detector's index for each of `found`, or nothing if any is neither inlier nor outlier.
std::vector<std::int32_t> match_verdicts(const Model& model, std::span<const std::string> found) {
  std::vector<std::int32_t> indices;
  for (const std::string& label : found) {
    const bool inlier = label == model.labels()[1] || label_value(label) == 1;
    if (!inlier && label != model.labels()[0] && label_value(label) != -1) return {};
    indices.push_back(inlier ? 1 : 0);
  }
  return indices;
}

Evaluation evaluate_detector(const Model& model, const Table& table, std::string_view target,
                             const Context& context) {
  const Predictions predictions = predict(model, table, target, context);
  Evaluation result;
  result.rows = table.rows();
  result.outliers = std::ranges::count(predictions.classes, 0);
  if (target.empty() && !table.has_labels()) return result;
  const Classes classes = find_classes(table.target(target));
  const auto indices = match_verdicts(model, classes.labels);
  if (indices.empty()) {
    context.warn(fmt::format(
        "the labels of {} are not scored; for that, make them 1 and -1, or inlier and outlier",
        table.title()));
    return result;
  }
  result.labels.assign(model.labels().begin(), model.labels().end());
  score_classes(table, classes, indices, predictions, result, context);
  result.outliers = result.confusion[0][0] + result.confusion[1][0];
  return result;
}

}  // namespace

Evaluation evaluate(const Model& model, const Table& table, std::string_view target,
                    const Context& context) {
  const std::string& own = model.schema().target;
  if (model.task() == Task::outliers) {
    if (target.empty() && std::ranges::count(table.names(), own) > 0) target = own;
    return evaluate_detector(model, table, target, context);
  }
  if (target.empty() && !table.names().empty()) target = own;
  return model.task() == Task::regress ? evaluate_regressor(model, table, target, context)
                                       : evaluate_classifier(model, table, target, context);
}

}  // namespace hingewood
