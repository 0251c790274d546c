#include "hingewood/model.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"
#include "model/libsvm/unknown_width.hpp"
#include "model/parts.hpp"
#include "model/streaming.hpp"
#include "svm/local/local_fit.hpp"

namespace hingewood::model {
namespace {

/// Enough rows to keep every thread busy, yet with a bound on the memory that they take.
template <class Kind>
std::size_t batch_rows(const Model::Parts& parts, const Kind& kind, const data::InputRows& input) {
  constexpr std::size_t most_values = std::size_t{1} << 22;
  const bool stays_sparse =
      input.block() != nullptr && input.block()->is_sparse() && parts.preparation.centers.empty();
  std::size_t width = 0;
  if (Kind::takes_raw_columns) {
    width = input.block() != nullptr ? 1 : parts.schema.width;  // A block is read in place.
  } else if (data::has_sparse_encoding(parts.schema)) {
    width = parts.schema.width + (100 * input.texts().size());
  } else {
    width = stays_sparse ? input.block()->stored_count() / std::max<std::size_t>(input.rows(), 1)
                         : data::encoded_width(parts.schema);
  }
  return std::max<std::size_t>(most_values / (width + kind.values_per_row()), 16);
}

Outputs share_of(Predictions& all, std::size_t rows, const Batch& batch) {
  const auto share = [&](auto& list) {
    const std::size_t width = list.size() / rows;
    return std::span(list).subspan(batch.begin * width, batch.rows() * width);
  };
  return {share(all.classes), share(all.values), share(all.decisions), share(all.probabilities)};
}

template <class Kind>
void predict_batches(const Model::Parts& parts, const Kind& kind, const data::InputRows& input,
                     std::span<const double> outside, Decisions wanted, Predictions& predictions,
                     const Context& context) {
  const std::size_t rows = input.rows();
  const std::size_t batch = batch_rows(parts, kind, input);
  // The learner would start its progress afresh with each batch.
  const Context silent = context.without_progress();
  const bool has_missing = data::check_cells(
      input, !parts.preparation.fills.empty() || Kind::takes_raw_columns, context);
  for (std::size_t begin = 0; begin < rows; begin += batch) {
    const std::size_t end = std::min(rows, begin + batch);
    const Batch next = {&input, &parts.preparation, has_missing, begin, end};
    const Outputs out = share_of(predictions, rows, next);
    if (outside.empty()) {
      kind.predict(next, wanted, out, silent);
    } else {
      predict_unknown_width(parts, next, outside, wanted, out, silent);
    }
    if (context.on_progress)
      context.on_progress(static_cast<double>(end) / static_cast<double>(rows));
  }
}

std::vector<double> predict_quantiles(const Model& model, const data::InputRows& input,
                                      std::span<const double> levels, const Context& context) {
  const auto* trees = std::get_if<TreesModel>(model.parts().fitted.get());
  const auto* kept = trees != nullptr ? &trees->forest().leaf_targets : nullptr;
  if (kept == nullptr || !*kept) {
    fail<ParameterError>(
        "the model has no quantiles; train a forest on a target of numbers, with `quantiles`");
  }
  for (const double level : levels) {
    if (std::isnan(level) || level < 0 || level > 1)
      fail<ParameterError>("quantiles lists {}; give shares from 0 to 1, as in 0.05", level);
  }
  std::vector<double> quantiles(input.rows() * levels.size());
  (*kept)->quantiles(trees->packed(), tree_rows(input, 0, input.rows(), context), levels, quantiles,
                     context);
  return quantiles;
}

Predictions predict_input(const Model& model, const data::InputRows& input, const Extras& extras,
                          const Context& context, std::span<const double> outside = {}) {
  const Model::Parts& parts = model.parts();
  if (extras.coverage) static_cast<void>(parts.conformal.cutoff(*extras.coverage));
  const Extras scored = with_scores(model, extras);
  Predictions predictions = allocate_predictions(model, input.rows(), scored);
  with_threads(context, [&] {
    visit_kind(model, [&](const auto& kind) {
      predict_batches(parts, kind, input, outside, scored.decisions, predictions, context);
    });
    parts.rule.apply(predictions);
    undo_log(model, predictions.values);
    if (extras.coverage) {
      add_ranges(parts.conformal, *extras.coverage,
                 uncertainties(model, input, predictions, context), predictions);
    }
    if (!extras.quantiles.empty())
      predictions.quantiles = predict_quantiles(model, input, extras.quantiles, context);
    undo_log(model, predictions.quantiles);
  });
  if (!extras.probabilities) predictions.probabilities = {};
  if (extras.decisions == Decisions::none) {
    predictions.decisions = {};
    predictions.decisions_per_row = 0;
  }
  return predictions;
}

}  // namespace

const data::Marginals& marginals_of(const Model& model, std::string_view what) {
  if (model.parts().marginals) return *model.parts().marginals;
  fail<ParameterError>(
      "{} needs summaries of the training columns, which this model lacks; train it again with "
      "this "
      "version, in one process, on up to {} columns that are not a precomputed kernel",
      what, data::Marginals::most_columns);
}

void undo_log(const Model& model, std::span<double> values) {
  if (!model.has_log_target()) return;
  for (double& value : values)
    value = std::min(std::exp(value), std::numeric_limits<double>::max());
}

Model with_tuning(const Model& model, std::optional<Tuning> tuning,
                  std::optional<double> threshold) {
  auto parts = std::make_shared<Model::Parts>(model.parts());
  if (tuning) parts->tuning = std::make_shared<const Tuning>(*std::move(tuning));
  if (threshold) parts->rule.threshold = threshold;
  return Model(std::move(parts));
}

Extras with_scores(const Model& model, Extras extras) {
  if (model.task() != Task::classify || (model.parts().rule.is_plain() && !extras.coverage))
    return extras;
  if (model.has_probabilities()) {
    extras.probabilities = true;
  } else if (extras.decisions == Decisions::none) {
    extras.decisions = Decisions::per_class;
  } else if (extras.decisions == Decisions::pairwise && model.labels().size() > 2) {
    fail<ParameterError>("prediction sets come with per-class decision values; ask for those");
  }
  return extras;
}

Predictions allocate_predictions(const Model& model, std::size_t rows, const Extras& extras) {
  const Model::Parts& parts = model.parts();
  if (extras.probabilities && !model.has_probabilities()) {
    fail<ParameterError>("the model has no probabilities; {}",
                         parts.task == Task::classify ? "train it with probability set to true"
                                                      : "only a classifier can have them");
  }
  Predictions out;
  if (extras.decisions != Decisions::none) {
    out.decisions_per_row = visit_kind(
        model, [&](const auto& kind) { return kind.decisions_per_row(extras.decisions); });
    if (out.decisions_per_row == 0) {
      fail<ParameterError>("the model has no decision values; use its predictions");
    }
  }
  const std::size_t count = rows * std::max<std::size_t>(parts.targets.size(), 1);
  out.classes.resize(parts.task == Task::regress ? 0 : count);
  out.values.resize(parts.task == Task::regress ? count : 0);
  out.decisions.resize(rows * out.decisions_per_row);
  out.probabilities.resize(extras.probabilities ? rows * parts.labels.size() : 0);
  return out;
}

Predictions predict_batch(const Model& model, const Table& table,
                          std::span<const std::string> foreign, const Extras& extras,
                          data::InputMismatches& mismatches, const Context& context) {
  const Table features = model.schema().features.empty() ? table.without(foreign) : table;
  // A model from a LIBSVM file has no training rows to compare these with.
  if (!model.training()) return model.predict_rows(features, extras, context);
  return predict_input(model, data::InputRows(features, model.schema(), mismatches, context),
                       extras, context);
}

}  // namespace hingewood::model

namespace hingewood {

using namespace model;

Model::Model(std::shared_ptr<const Parts> parts) : parts_(std::move(parts)) {}

Predictions Model::predict_rows(const Table& table, const Extras& extras,
                                const Context& context) const {
  if (const auto open = split_by_width(*parts_, table, context)) {
    return predict_input(*this, data::InputRows(open->inside, parts_->schema, context), extras,
                         context, open->outside);
  }
  return predict_input(*this, data::InputRows(table, parts_->schema, context), extras, context);
}

std::vector<std::string> Model::predict(const Table& table, const Context& context) const {
  std::vector<std::string> predicted;
  predicted.reserve(table.rows());
  const Predictions predictions = predict_rows(table, {}, context);
  for (const double value : predictions.values) predicted.push_back(data::spell(value));
  for (const std::int32_t index : predictions.classes) {
    predicted.push_back(parts_->labels[static_cast<std::size_t>(index)]);
  }
  return predicted;
}

std::span<const TargetInfo> Model::targets() const { return parts_->targets; }
Task Model::task() const { return parts_->task; }
const Params& Model::params() const { return parts_->params; }
const Schema& Model::schema() const { return parts_->schema; }
const std::optional<TrainingRecord>& Model::training() const { return parts_->training; }
std::size_t Model::training_rows() const { return training().value_or(TrainingRecord()).rows; }
std::size_t Model::used_rows() const { return training().value_or(TrainingRecord()).used_rows; }
std::span<const std::string> Model::labels() const { return parts_->labels; }
LabelKind Model::label_kind() const { return parts_->label_kind; }
std::span<const double> Model::class_weights() const { return parts_->class_weights; }
std::optional<std::int32_t> Model::positive_class() const { return parts_->rule.positive; }

std::optional<double> Model::threshold() const { return parts_->rule.threshold; }

Model Model::with_threshold(double threshold) const {
  if (task() != Task::classify || labels().size() != 2 || !targets().empty())
    fail<ParameterError>("threshold applies to a target with two classes; leave it out");
  check_threshold(threshold, has_probabilities());
  auto parts = std::make_shared<Parts>(*parts_);
  if (!parts->rule.positive) parts->rule.positive = choose_positive({labels(), {}, {}}, "");
  parts->rule.threshold = threshold;
  parts->recipe.has_given_threshold = true;
  return Model(std::move(parts));
}

std::span<const double> Model::costs() const { return parts_->rule.costs; }
double Model::most_coverage() const { return parts_->conformal.most_coverage(); }

std::int32_t Model::class_for(std::span<const double> probabilities) const {
  return parts_->rule.class_for(probabilities);
}

bool Model::has_log_target() const { return parts_->has_log_target; }

const std::string& Model::weight_column() const { return parts_->weight_column; }

bool Model::has_decisions() const {
  return visit_kind(
      *this, [](const auto& kind) { return kind.decisions_per_row(Decisions::pairwise) > 0; });
}

std::size_t Model::operations_per_row() const {
  return visit_kind(*this, [](const auto& kind) { return kind.operations_per_row(); }) +
         schema().width + (reports().size() * (has_probabilities() ? 64 : 1));
}

bool Model::has_probabilities() const {
  return visit_kind(*this, [](const auto& kind) { return kind.has_probabilities(); });
}

std::span<const FitReport> Model::reports() const {
  return visit_kind(*this, [](const auto& kind) { return kind.reports(); });
}

std::vector<FitReport> Model::cell_reports() const {
  const auto* kind = std::get_if<LocalModel>(parts_->fitted.get());
  return kind == nullptr ? std::vector<FitReport>() : svm::cell_reports(kind->svm().cells);
}

std::vector<Contrast> Model::contrasts() const {
  return visit_kind(*this, [](const auto& kind) { return kind.contrasts(); });
}

const Tuning* tuning_of(const Model& model) { return model.parts().tuning.get(); }

Summary summarise(const Model& model) {
  return visit_kind(model, [&](const auto& kind) { return kind.summarise(model); });
}

const KernelSvm* Model::kernel_svm() const {
  const auto* kind = std::get_if<KernelModel>(parts_->fitted.get());
  return kind == nullptr ? nullptr : &kind->svm();
}

const LinearSvm* Model::linear_svm() const {
  const auto* kind = std::get_if<LinearModel>(parts_->fitted.get());
  return kind == nullptr ? nullptr : &kind->svm();
}

std::span<const Tree> Model::trees() const {
  const auto* kind = std::get_if<TreesModel>(parts_->fitted.get());
  return kind == nullptr ? std::span<const Tree>() : kind->trees();
}

}  // namespace hingewood
