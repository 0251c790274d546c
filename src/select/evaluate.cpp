#include <utility>

#include "core/fail.hpp"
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
  const std::size_t width = predictions.decisions_per_row;
  std::vector<double> scores(rows.size());
  double sum = 0;
  double count = 0;
  for (std::size_t column = 0; column < width; ++column) {
    context.throw_if_cancelled();
    for (std::size_t index = 0; index < rows.size(); ++index) {
      scores[index] = predictions.decisions[(rows[index] * width) + column];
    }
    if (const auto area =
            auroc(truth, scores, width == 1 ? 1 : static_cast<std::int32_t>(column))) {
      sum += *area;
      ++count;
    }
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

}  // namespace

Evaluation evaluate(const Model& model, const Table& table, std::string_view target,
                    const Context& context) {
  if (target.empty() && !table.names().empty()) target = model.schema().target;
  const Classes classes = find_classes(table.target(target));
  if (classes.labels.empty()) {
    fail("{} has no row with a label; fill in the target, or name another", table.title());
  }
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

  // A model that knows no names matches by position, so the target must not be among the columns.
  const bool by_position = !target.empty() && model.schema().features.empty();
  const Predictions predictions =
      model.predict_classes(by_position ? table.without(std::vector{std::string(target)}) : table,
                            Decisions::per_class, context);
  std::vector<std::size_t> rows;
  std::vector<std::int32_t> truth;
  std::vector<std::int32_t> predicted;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (classes.codes[row] == Column::missing_code) continue;
    rows.push_back(row);
    truth.push_back(indices[static_cast<std::size_t>(classes.codes[row])]);
    predicted.push_back(predictions.classes[row]);
  }
  if (rows.size() < table.rows()) {
    context.warn("left out " + counted(table.rows() - rows.size(), "row") + " with no label");
  }
  result.rows = rows.size();
  result.confusion = confusion_matrix(truth, predicted, result.labels.size());
  result.accuracy = accuracy(result.confusion);
  result.auroc = mean_auroc(predictions, rows, truth, context);
  return result;
}

}  // namespace hingewood
