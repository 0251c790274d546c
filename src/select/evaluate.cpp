#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "core/fail.hpp"
#include "data/spelling.hpp"
#include "metrics/scores.hpp"
#include "model/streaming.hpp"
#include "model/truth_reader.hpp"
#include "text/messages.hpp"

namespace hingewood {
namespace {

/// As the file spells it, where the model's reading of the column would change that.
Column written_column(const Table& table, const std::string& name) {
  const std::vector<Column>& verbatim = table.source().verbatim;
  const auto kept = std::ranges::find(verbatim, name, &Column::name);
  return kept == verbatim.end() ? table.column(name) : *kept;
}

/// The columns that are read for the groups and for the worst rows.
std::vector<std::string> shown_columns(const ScoreOptions& options) {
  std::vector<std::string> names = options.keep;
  if (!options.by.empty() && std::ranges::count(names, options.by) == 0)
    names.push_back(options.by);
  return names;
}

/// Numbers the values of a column, through all batches.
class Groups {
 public:
  void add(const Table& table, const std::string& name) {
    const Column column = written_column(table, name);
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
    if (options.worst == 0 && !options.keep.empty())
      fail<ParameterError>("`keep` shows columns of the worst rows; add `worst`, or leave it out");
  }

  void add(const Table& table, const Column* truth, const Context& context) {
    const Table rows = reader_.add(table, truth, context);
    if (!options_->by.empty()) groups_.add(table, options_->by);
    if (options_->worst > 0) {
      names_.push_back(
          {predictions_.classes.size() + predictions_.values.size(), table.source().lines});
      for (const std::string& name : options_->keep)
        names_.back().kept.push_back(written_column(table, name));
    }
    std::vector<std::string> foreign;
    if (rows.width() > model_->schema().width) foreign = shown_columns(*options_);
    metrics::append(predictions_,
                    model::predict_batch(*model_, rows, foreign, extras_, mismatches_, context));
  }

  [[nodiscard]] Evaluation finish(const Context& context) && {
    mismatches_.warn(context);
    const model::LabelledRows read = std::move(reader_).finish(context);
    Evaluation result = score(read, read.truth, predictions_, context);
    if (options_->worst > 0) add_worst(read, result);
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
  /// What names the rows of one batch.
  struct Names {
    std::size_t first = 0;
    std::vector<std::size_t> lines;
    std::vector<Column> kept = {};
  };

  void add_worst(const model::LabelledRows& read, Evaluation& result) const {
    const Truth& truth = read.truth;
    result.worst = metrics::worst_rows(model_->task(), truth, predictions_, options_->worst);
    result.loss = metrics::loss_name(model_->task(), predictions_);
    result.kept = options_->keep;
    for (WorstRow& worst : result.worst) {
      const std::size_t row = worst.row;
      const Names& names = *std::prev(std::ranges::upper_bound(names_, row, {}, &Names::first));
      if (!names.lines.empty()) worst.line = names.lines[row - names.first];
      for (const Column& column : names.kept)
        worst.kept.push_back(column.text_at(row - names.first));
      if (!truth.classes.empty()) worst.truth = read.labels[truth.classes[row]];
      if (truth.values.empty()) {
        worst.prediction = read.labels[predictions_.classes[row]];
        continue;
      }
      worst.truth = data::spell(truth.values[row]);
      worst.prediction = data::spell(predictions_.values[row]);
      worst.error = predictions_.values[row] - truth.values[row];
    }
  }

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
  std::vector<Names> names_;
};

}  // namespace

Evaluation evaluate(const Model& model, const Table& table, std::string_view target,
                    const ScoreOptions& options, const Context& context) {
  BatchScorer scorer(model, target, options);
  scorer.add(table, nullptr, context);
  return std::move(scorer).finish(context);
}

Evaluation evaluate(const Model& model, const Table& table, const Column& truth,
                    const ScoreOptions& options, const Context& context) {
  BatchScorer scorer(model, "", options);
  scorer.add(table, &truth, context);
  return std::move(scorer).finish(context);
}

Evaluation evaluate_file(const Model& model, const DataFile& file, std::string_view target,
                         const ScoreOptions& options, const Context& context) {
  BatchScorer scorer(model, target, options);
  DataFile grouped = file;
  grouped.options.verbatim = shown_columns(options);
  model::for_each_batch(
      model, grouped, target.empty() ? model.schema().target : std::string(target),
      options.weights.column.value_or(model.weight_column()),
      [&](const Table& rows, const Context& working) { scorer.add(rows, nullptr, working); },
      context);
  return std::move(scorer).finish(context);
}

}  // namespace hingewood
