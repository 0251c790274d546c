#include <utility>

#include "metrics/scores.hpp"
#include "model/streaming.hpp"
#include "model/truth_reader.hpp"

namespace hingewood {
namespace {

/// Scores a model on one batch of rows after another.
class BatchScorer {
 public:
  BatchScorer(const Model& model, std::string_view target, const ScoreOptions& options)
      : model_(&model), reader_(model, target, options) {}

  void add(const Table& table, const Context& context) {
    metrics::append(predictions_,
                    model::predict_batch(*model_, reader_.add(table, nullptr, context), {},
                                         model::scoring_extras(*model_), mismatches_, context));
  }

  [[nodiscard]] Evaluation finish(const Context& context) && {
    mismatches_.warn(context);
    model::LabelledRows read = std::move(reader_).finish(context);
    Evaluation result =
        metrics::evaluation_of(read.truth, predictions_, std::move(read.labels), context);
    result.weight_column = read.weight_column;
    result.outlier_label = read.outlier_label;
    if (model_->task() != Task::outliers) return result;
    double rejected = 0;
    for (std::size_t row = 0; row < predictions_.classes.size(); ++row)
      rejected += predictions_.classes[row] == 0 ? read.truth.weights[row] : 0;
    result.outliers = rejected;
    return result;
  }

 private:
  const Model* model_;
  model::TruthReader reader_;
  data::InputMismatches mismatches_;
  Predictions predictions_;
};

}  // namespace

Evaluation evaluate(const Model& model, const Table& table, std::string_view target,
                    const ScoreOptions& options, const Context& context) {
  BatchScorer scorer(model, target, options);
  scorer.add(table, context);
  return std::move(scorer).finish(context);
}

Evaluation evaluate_file(const Model& model, const DataFile& file, std::string_view target,
                         const ScoreOptions& options, const Context& context) {
  BatchScorer scorer(model, target, options);
  model::for_each_batch(
      model, file, target.empty() ? model.schema().target : std::string(target),
      options.weights.column.value_or(model.weight_column()),
      [&](const Table& rows, const Context& working) { scorer.add(rows, working); }, context);
  return std::move(scorer).finish(context);
}

}  // namespace hingewood
