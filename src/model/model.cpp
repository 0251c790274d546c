#include "hingewood/model.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"
#include "model/file_batches.hpp"
#include "model/open_rows.hpp"
#include "model/parts.hpp"

namespace hingewood {
namespace {

/// Enough rows to keep every thread busy, yet with a bound on the memory that they take.
std::size_t batch_rows(const Model::Parts& parts, const InputRows& input) {
  constexpr std::size_t most_values = std::size_t{1} << 22;
  const bool stays_sparse =
      input.block() != nullptr && input.block()->is_sparse() && parts.preparation.centers.empty();
  std::size_t width = 0;
  if (parts.predictor->takes_raw_columns()) {
    width = input.block() != nullptr ? 1 : parts.schema.width;  // A block is read in place.
  } else {
    width = stays_sparse ? input.block()->stored_count() / std::max<std::size_t>(input.rows(), 1)
                         : encoded_width(parts.schema);
  }
  return std::max<std::size_t>(most_values / (width + parts.predictor->values_per_row()), 16);
}

Outputs share_of(Predictions& all, std::size_t rows, const Batch& batch) {
  const auto share = [&](auto& list) {
    const std::size_t width = list.size() / rows;
    return std::span(list).subspan(batch.begin * width, batch.rows() * width);
  };
  return {share(all.classes), share(all.values), share(all.decisions), share(all.probabilities)};
}

Predictions predict_input(const Model::Parts& parts, const InputRows& input, const Extras& extras,
                          const Context& context, std::span<const double> outside = {}) {
  const std::size_t rows = input.rows();
  const std::size_t batch = batch_rows(parts, input);
  const bool has_threshold = parts.rule.threshold.has_value();
  Predictions predictions =
      allocate_predictions(parts, rows, {extras.decisions, extras.probabilities || has_threshold});
  // The learner would start its progress afresh with each batch.
  const Context silent = context.without_progress();
  with_threads(context, [&] {
    const bool has_missing = check_cells(
        input, !parts.preparation.fills.empty() || parts.predictor->takes_raw_columns(), context);
    for (std::size_t begin = 0; begin < rows; begin += batch) {
      const std::size_t end = std::min(rows, begin + batch);
      const Batch next = {&input, &parts.preparation, has_missing, begin, end};
      const Outputs out = share_of(predictions, rows, next);
      if (outside.empty()) {
        parts.predictor->predict(next, extras.decisions, out, silent);
      } else {
        predict_open_rows(parts, next, outside, extras.decisions, out, silent);
      }
      if (context.on_progress) {
        context.on_progress(static_cast<double>(end) / static_cast<double>(rows));
      }
    }
  });
  for (std::size_t row = 0; row < rows && has_threshold; ++row) {
    predictions.classes[row] =
        parts.rule.class_for(std::span(predictions.probabilities).subspan(2 * row, 2));
  }
  if (!extras.probabilities) predictions.probabilities = {};
  return predictions;
}

}  // namespace

Predictions allocate_predictions(const Model::Parts& parts, std::size_t rows,
                                 const Extras& extras) {
  if (extras.probabilities && !parts.predictor->has_probabilities()) {
    fail<ParameterError>("the model has no probabilities; {}",
                         parts.task == Task::classify ? "train it with probability set to true"
                                                      : "only a classifier can have them");
  }
  Predictions out;
  if (extras.decisions != Decisions::none) {
    out.decisions_per_row = parts.predictor->decisions_per_row(extras.decisions);
    if (out.decisions_per_row == 0) {
      fail<ParameterError>("the model has no decision values; use its predictions");
    }
  }
  out.classes.resize(parts.task == Task::regress ? 0 : rows);
  out.values.resize(parts.task == Task::regress ? rows : 0);
  out.decisions.resize(rows * out.decisions_per_row);
  out.probabilities.resize(extras.probabilities ? rows * parts.labels.size() : 0);
  return out;
}

Model::Model(std::shared_ptr<const Parts> parts) : parts_(std::move(parts)) {}

Predictions Model::predict_rows(const Table& table, const Extras& extras,
                                const Context& context) const {
  if (const auto open = open_rows(*parts_, table, context)) {
    return predict_input(*parts_, InputRows(open->inside, parts_->schema, context), extras, context,
                         open->outside);
  }
  return predict_input(*parts_, InputRows(table, parts_->schema, context), extras, context);
}

Predictions predict_batch(const Model& model, const Table& table,
                          std::span<const std::string> foreign, const Extras& extras,
                          Surprises& surprises, const Context& context) {
  const Table features = model.schema().features.empty() ? table.without(foreign) : table;
  // A model from a LIBSVM file has seen no rows, so nothing surprises it.
  if (model.training_rows() == 0) return model.predict_rows(features, extras, context);
  return predict_input(model.parts(), InputRows(features, model.schema(), surprises, context),
                       extras, context);
}

std::vector<std::string> Model::predict(const Table& table, const Context& context) const {
  std::vector<std::string> predicted;
  predicted.reserve(table.rows());
  const Predictions predictions = predict_rows(table, {}, context);
  for (const double value : predictions.values) predicted.push_back(spell(value));
  for (const std::int32_t index : predictions.classes) {
    predicted.push_back(parts_->labels[static_cast<std::size_t>(index)]);
  }
  return predicted;
}

Task Model::task() const { return parts_->task; }
const Params& Model::params() const { return parts_->params; }
const Schema& Model::schema() const { return parts_->schema; }
std::size_t Model::training_rows() const { return parts_->training_rows; }
std::size_t Model::used_rows() const { return parts_->training_rows - parts_->idle_rows; }
std::span<const std::string> Model::labels() const { return parts_->labels; }
LabelKind Model::label_kind() const { return parts_->label_kind; }
std::span<const double> Model::class_weights() const { return parts_->class_weights; }
bool Model::has_probabilities() const { return parts_->predictor->has_probabilities(); }
std::optional<std::int32_t> Model::positive_class() const { return parts_->rule.positive; }

std::optional<double> Model::threshold() const { return parts_->rule.threshold; }

std::int32_t Model::class_for(std::span<const double> probabilities) const {
  return parts_->rule.class_for(probabilities);
}

const std::string& Model::weight_column() const { return parts_->weight_column; }

std::span<const FitReport> Model::reports() const { return parts_->predictor->reports(); }
std::vector<Contrast> Model::contrasts() const { return parts_->predictor->contrasts(); }
const LinearSvm* Model::linear_svm() const { return parts_->predictor->linear_svm(); }
std::span<const Tree> Model::trees() const { return parts_->predictor->trees(); }
const KernelSvm* Model::kernel_svm() const { return parts_->predictor->kernel_svm(); }

}  // namespace hingewood
