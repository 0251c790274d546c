#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/fail.hpp"
#include "core/limits.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"
#include "model/file_batches.hpp"
#include "select/class_tally.hpp"
#include "select/regression_tally.hpp"
#include "select/row_scores.hpp"

namespace hingewood {
namespace {

/// The detector's index for each of `found`, or nothing if any is neither inlier nor outlier.
std::optional<std::vector<std::int32_t>> match_verdicts(const Model& model,
                                                        std::span<const std::string> found) {
  std::vector<std::int32_t> indices;
  for (const std::string& label : found) {
    const bool inlier = label == model.labels()[1] || label_value(label) == 1;
    if (!inlier && label != model.labels()[0] && label_value(label) != -1) return std::nullopt;
    indices.push_back(inlier ? 1 : 0);
  }
  return indices;
}

/// Scores a model on one batch of rows after another.
class Scorer {
 public:
  Scorer(const Model& model, std::string_view target)
      : model_(&model), target_(target), classes_(model) {}

  void add(const Table& table, const Context& context) {
    title_ = table.title();
    rows_ += table.rows();
    const std::string target = target_in(table);
    std::optional<Column> truth;
    if (model_->task() != Task::outliers || !target.empty() || table.has_labels())
      truth = table.target(target);
    const Predictions predictions =
        predict_batch(*model_, table, {&target, target.empty() ? 0U : 1U}, scoring_extras(*model_),
                      surprises_, context);
    if (model_->task() == Task::regress) {
      add_values(table, as_numeric(*truth, table), predictions);
    } else if (model_->task() == Task::classify) {
      add_classes(find_classes(*truth), predictions, context);
    } else {
      outliers_ += static_cast<std::size_t>(std::ranges::count(predictions.classes, 0));
      if (truth) add_verdicts(find_classes(*truth), predictions);
    }
  }

  [[nodiscard]] Evaluation finish(const Context& context) const {
    surprises_.warn(context);
    if (model_->task() == Task::outliers && (has_other_labels_ || classes_.rows() == 0))
      return count_outliers(context);
    Evaluation result;
    result.rows = valued_rows_ + classes_.rows();
    if (result.rows == 0)
      fail("{} has no row with a label; fill in the target, or name another", title_);
    if (model_->task() == Task::regress) {
      result.scores = errors_.scores();
      result.regression = regression_values(result.scores);
    } else {
      classes_.finish(result, context);
      note_novel_labels(result, context);
    }
    if (model_->task() == Task::outliers)
      result.outliers = result.confusion[0][0] + result.confusion[1][0];
    if (result.rows < rows_)
      context.warn("left out " + counted(rows_ - result.rows, "row") + " with no label");
    return result;
  }

 private:
  [[nodiscard]] std::string target_in(const Table& table) const {
    if (!target_.empty() || table.names().empty()) return target_;
    const std::string& own = model_->schema().target;
    const bool is_needed = model_->task() != Task::outliers;
    return is_needed || std::ranges::count(table.names(), own) > 0 ? own : "";
  }

  void add_values(const Table& table, const Column& truth, const Predictions& predictions) {
    for (std::size_t row = 0; row < table.rows(); ++row) {
      const double value = truth.numbers()[row];
      if (std::isinf(value))
        fail("{}: the target is {}; correct it, or remove the row", table.place(row), value);
      if (std::isnan(value)) continue;
      errors_.add(value, predictions.values[row]);
      ++valued_rows_;
    }
  }

  void add_classes(const Classes& truth, const Predictions& predictions, const Context& context) {
    std::vector<std::int32_t> indices;
    indices.reserve(truth.labels.size());
    for (const std::string& label : truth.labels) indices.push_back(classes_.index_of(label));
    if (classes_.novel_labels() > context.limits.classes) {
      fail_past_limit(title_ + ": the count of labels that training never saw", context.limits,
                      &Limits::classes);
    }
    classes_.add(truth, indices, predictions);
  }

  void add_verdicts(const Classes& truth, const Predictions& predictions) {
    is_labelled_ = true;
    const auto indices = match_verdicts(*model_, truth.labels);
    has_other_labels_ = has_other_labels_ || !indices;
    if (!has_other_labels_) classes_.add(truth, *indices, predictions);
  }

  [[nodiscard]] Evaluation count_outliers(const Context& context) const {
    if (is_labelled_) {
      context.warn(fmt::format(
          "the labels of {} are not scored; for that, make them 1 and -1, or inlier and outlier",
          title_));
    }
    Evaluation result;
    result.rows = rows_;
    result.outliers = outliers_;
    return result;
  }

  void note_novel_labels(const Evaluation& result, const Context& context) const {
    const std::size_t known = model_->labels().size();
    const auto novel = std::span(result.labels).subspan(known);
    if (novel.empty()) return;
    const auto is_unused = [](const std::vector<std::size_t>& counts) {
      return std::reduce(counts.begin(), counts.end()) == 0;
    };
    if (std::ranges::all_of(std::span(result.confusion).first(known), is_unused)) {
      fail("the labels of {} ({}) are none of the model's ({}); spell them as in training", title_,
           quote_list(novel), quote_list(model_->labels()));
    }
    context.warn(fmt::format("rows labelled {} count as wrong, since training had no such class",
                             quote_list(novel)));
  }

  const Model* model_;
  std::string target_;
  std::string title_;
  Surprises surprises_;
  ClassTally classes_;
  RegressionTally errors_;
  std::size_t rows_ = 0;
  std::size_t valued_rows_ = 0;
  std::size_t outliers_ = 0;
  bool is_labelled_ = false;
  bool has_other_labels_ = false;  ///< A detector met some that are no verdicts.
};

}  // namespace

Evaluation evaluate(const Model& model, const Table& table, std::string_view target,
                    const Context& context) {
  Scorer scorer(model, target);
  scorer.add(table, context);
  return scorer.finish(context);
}

Evaluation evaluate_file(const Model& model, const DataFile& file, std::string_view target,
                         const Context& context) {
  Scorer scorer(model, target);
  for_each_batch(
      model, file, target.empty() ? model.schema().target : std::string(target),
      [&](const Table& rows, const Context& working) { scorer.add(rows, working); }, context);
  return scorer.finish(context);
}

}  // namespace hingewood
