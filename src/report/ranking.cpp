// Which columns matter most, by the best measure that a report can afford.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "core/row_list.hpp"
#include "data/prepare_rows.hpp"
#include "data/schema.hpp"
#include "hingewood/tree_model.hpp"
#include "model/parts.hpp"
#include "report/study.hpp"

namespace hingewood {
namespace {

using drawing::count_text;

/// Whether a sample of a regressor's rows has one target, and so no R^2.
bool is_constant(const Study& study, std::size_t rows) {
  if (study.truth.values.empty()) return false;
  const auto values = gather(study.truth.values, study.sample(rows));
  return !values.empty() && std::ranges::count(values, values.front()) == std::ssize(values);
}

std::vector<Importance> shuffled_importances(const Study& study, std::size_t rows,
                                             std::size_t repeats) {
  const auto chosen = study.sample(rows);
  const Truth truth = study.truth.take(chosen);
  const Column column = study.task() == Task::regress
                            ? Column::numeric("", truth.values)
                            : Column::categorical("", truth.classes, study.labels);
  const bool is_binary = study.task() == Task::classify && truth.class_count == 2;
  return permutation_importance(
      *study.model, study.rows.take(chosen),
      {.repeats = repeats,
       .seed = study.seed,
       .truth = study.task() == Task::outliers ? nullptr : &column,
       .scoring = {{.values = truth.weights}, is_binary ? study.labels[truth.positive] : ""}},
      study.context);
}

/// Each column's weight times its standard deviation, as a root mean square over the functions.
std::vector<double> weight_importances(const Study& study) {
  const Schema& schema = study.schema();
  const std::size_t width = encoded_width(schema);
  const std::size_t functions = study.model->reports().size();
  const Table table = study.sample_table(study.rows.block() != nullptr ? 2000 : 200);
  const InputRows input(table, schema, study.context);
  const Matrix rows =
      prepare_rows(input, study.model->parts().preparation, check_cells(input, true, study.context),
                   0, input.rows(), study.context);
  std::vector<double> means(width);
  std::vector<double> squares(width);
  const auto count = static_cast<double>(rows.rows());
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    rows.for_each_stored(row, [&](std::size_t column, double value) {
      means[column] += value / count;
      squares[column] += value * value / count;
    });
  }
  const LinearSvm* linear = study.model->linear_svm();
  const Matrix weights = linear != nullptr
                             ? Matrix(DenseView<double>{linear->weights.data(), functions, width})
                             : linear_weights(*study.model->kernel_svm());
  std::vector<double> sizes(width);
  for (std::size_t function = 0; function < functions; ++function) {
    weights.for_each_stored(
        function, [&](std::size_t column, double weight) { sizes[column] += weight * weight; });
  }
  std::vector<double> importances(schema.width);
  for (std::size_t column = 0, part = 0; column < schema.width; ++column) {
    const std::size_t end =
        part + (is_categorical(schema, column) ? schema.features[column].categories.size() : 1);
    double variance = 0;
    for (; part < end; ++part)
      variance += sizes[part] * std::max(squares[part] - (means[part] * means[part]), 0.0);
    importances[column] = std::sqrt(variance / static_cast<double>(functions));
  }
  return importances;
}

/// For data too wide to shuffle column by column.
Ranking rank_by_model(const Study& study) {
  Ranking ranking;
  const KernelSvm* svm = study.model->kernel_svm();
  const bool has_trees = !study.model->trees().empty();
  ranking.measure = has_trees ? "Share of the impurity removed" : "Weight × standard deviation";
  ranking.is_share = has_trees;
  ranking.method = has_trees
                       ? "Each column's share of the impurity that the splits remove."
                       : "The size of each column's weight, times the column's standard deviation.";
  if (svm != nullptr && svm->kernel.kind != Kernel::linear) {
    ranking.method += fmt::format(
        " The weights are the {}' weighted sum, which shows only the linear part of this kernel.",
        svm->has_landmarks ? "landmarks" : "support vectors");
  }
  std::vector<double> sizes;
  with_threads(study.context, [&] {
    sizes = has_trees ? feature_importances(*study.model) : weight_importances(study);
  });
  for (std::size_t column = 0; column < sizes.size(); ++column) {
    ranking.columns.push_back({column, column_name(study.schema(), column), sizes[column], 0});
  }
  return ranking;
}

}  // namespace

Ranking rank_columns(const Study& study) {
  const KernelSvm* svm = study.model->kernel_svm();
  if (svm != nullptr && svm->kernel.kind == Kernel::precomputed) return {};
  constexpr std::size_t repeats = 3;
  const std::size_t width = study.schema().width;
  const std::size_t rows =
      std::min<std::size_t>(2 * study.affordable_rows() / (width * repeats), 4000);
  Ranking ranking;
  if (width > 200 || rows < 100 || study.schema().format == Format::images ||
      is_constant(study, rows)) {
    ranking = rank_by_model(study);
  } else {
    std::vector<Importance> columns = shuffled_importances(study, rows, repeats);
    const std::optional<Metric> metric = columns.front().metric;
    const bool detects = !metric;
    const std::string_view what =
        metric == Metric::r2 ? "R²" : (metric == Metric::auroc ? "AUROC" : "accuracy");
    ranking = {
        std::move(columns),
        detects ? "Share of verdicts that change" : fmt::format("Fall in {} when shuffled", what),
        fmt::format(
            "{} when one column is shuffled among {}: the mean of {} shuffles, and its "
            "standard error. Columns that stand in for each other can both look unimportant.",
            detects ? "How many verdicts change" : fmt::format("How far {} falls", what),
            count_text(std::min(rows, study.rows.rows()), "row"), repeats),
        detects || metric == Metric::accuracy};
  }
  std::ranges::stable_sort(ranking.columns, std::greater(), &Importance::mean);
  return ranking;
}

}  // namespace hingewood
