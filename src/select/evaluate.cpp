#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "core/fail.hpp"
#include "metrics/scores.hpp"
#include "model/streaming.hpp"
#include "model/truth_reader.hpp"
#include "text/messages.hpp"

namespace hingewood {
namespace {

/// Numbers the values of a column, through all batches.
class Groups {
 public:
  void add(const Table& table, const std::string& name) {
    // A file's own text, where the model's reading of the column would change it.
    const std::vector<Column>& verbatim = table.source().verbatim;
    const auto kept = std::ranges::find(verbatim, name, &Column::name);
    const Column column = kept == verbatim.end() ? table.column(name) : *kept;
    for (std::size_t row = 0; row < table.rows(); ++row)
      rows_[column.text_at(row)].push_back(count_++);
    if (rows_.size() > most_groups) {
      fail<ParameterError>("column {} has over {} values, too many to score each; group them first",
                           text::quote(name), most_groups);
    }
  }

  /// Each value with its rows: in the order of classes, and the missing one last.
  [[nodiscard]] std::vector<std::pair<std::string, std::vector<std::size_t>>> sorted() const {
    std::vector<std::string> texts;
    texts.reserve(rows_.size());
    for (const auto& [text, rows] : rows_) texts.push_back(text);
    const Classes found = find_classes(Column::text("", texts));
    std::vector<std::pair<std::string, std::vector<std::size_t>>> groups(found.labels.size() + 1);
    for (std::size_t index = 0; index < texts.size(); ++index) {
      const std::int32_t code = found.codes[index];
      auto& [name, rows] = code == Column::missing_code ? groups.back() : groups[code];
      name = texts[index];
      std::ranges::copy(rows_.at(name), std::back_inserter(rows));
    }
    return groups;
  }

 private:
  static constexpr std::size_t most_groups = 10'000;

  std::map<std::string, std::vector<std::size_t>> rows_;
  std::size_t count_ = 0;
};

/// Scores a model on one batch of rows after another.
class BatchScorer {
 public:
  BatchScorer(const Model& model, std::string_view target, const ScoreOptions& options)
      : model_(&model),
        options_(&options),
        reader_(model, target, options),
        extras_(model::scoring_extras(model)) {
    extras_.coverage = options.coverage;
  }

  void add(const Table& table, const Context& context) {
    const Table rows = reader_.add(table, nullptr, context);
    const bool has_groups = !options_->by.empty();
    if (has_groups) groups_.add(table, options_->by);
    const std::span foreign(&options_->by,
                            has_groups && rows.width() > model_->schema().width ? 1 : 0);
    metrics::append(predictions_,
                    model::predict_batch(*model_, rows, foreign, extras_, mismatches_, context));
  }

  [[nodiscard]] Evaluation finish(const Context& context) && {
    mismatches_.warn(context);
    const model::LabelledRows read = std::move(reader_).finish(context);
    Evaluation result = score(read, read.truth, predictions_, context);
    result.by = options_->by;
    for (const auto& [name, rows] : groups_.sorted()) {
      const Truth truth = read.truth.take(rows);
      if (std::ranges::count(truth.weights, 0.0) == std::ssize(rows)) continue;
      result.group_names.push_back(name);
      result.groups.push_back(score(read, truth, metrics::take(predictions_, rows), context));
    }
    return result;
  }

 private:
  [[nodiscard]] Evaluation score(const model::LabelledRows& read, const Truth& truth,
                                 const Predictions& predictions, const Context& context) const {
    Evaluation result = metrics::evaluation_of(truth, predictions, read.labels, context);
    result.weight_column = read.weight_column;
    result.outlier_label = read.outlier_label;
    if (extras_.coverage)
      result.ranges = metrics::range_scores(truth, predictions, *extras_.coverage);
    if (model_->task() != Task::outliers) return result;
    double rejected = 0;
    for (std::size_t row = 0; row < predictions.classes.size(); ++row)
      rejected += predictions.classes[row] == 0 ? truth.weights[row] : 0;
    result.outliers = rejected;
    return result;
  }

  const Model* model_;
  const ScoreOptions* options_;
  model::TruthReader reader_;
  Extras extras_;
  data::InputMismatches mismatches_;
  Predictions predictions_;
  Groups groups_;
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
  DataFile grouped = file;
  if (!options.by.empty()) grouped.options.verbatim = {options.by};
  model::for_each_batch(
      model, grouped, target.empty() ? model.schema().target : std::string(target),
      options.weights.column.value_or(model.weight_column()),
      [&](const Table& rows, const Context& working) { scorer.add(rows, working); }, context);
  return std::move(scorer).finish(context);
}

}  // namespace hingewood
