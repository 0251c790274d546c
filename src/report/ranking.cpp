// Which columns matter most, by the best measure that a report can afford.

#include <fmt/format.h>

#include <algorithm>

#include "core/parallel.hpp"
#include "core/row_list.hpp"
#include "report/report_data.hpp"

namespace hingewood::reporting {
namespace {

/// Whether a sample of a regressor's rows has one target, and so no R^2.
bool is_constant(const ReportData& data, std::size_t rows) {
  if (data.truth.values.empty()) return false;
  const auto values = gather(data.truth.values, data.sample(rows));
  return !values.empty() && std::ranges::count(values, values.front()) == std::ssize(values);
}

std::vector<Importance> shuffled_importances(const ReportData& data, std::size_t rows,
                                             std::size_t repeats) {
  const auto chosen = data.sample(rows);
  const Truth truth = data.truth.take(chosen);
  const Column column = data.task() == Task::regress
                            ? Column::numeric("", truth.values)
                            : Column::categorical("", truth.classes, data.labels);
  const bool is_binary = data.task() == Task::classify && truth.class_count == 2;
  return permutation_importance(
      *data.model, data.rows.take(chosen),
      {.repeats = repeats,
       .seed = data.seed,
       .truth = data.task() == Task::outliers ? nullptr : &column,
       .scoring = {{.values = truth.weights}, is_binary ? data.labels[truth.positive] : ""}},
      data.context);
}

}  // namespace

Ranking rank_columns(const ReportData& data) {
  if (!data.kind.has_columns) return {};
  constexpr std::size_t repeats = 3;
  const std::size_t width = data.schema().width;
  const std::size_t rows =
      std::min<std::size_t>(2 * data.affordable_rows() / (width * repeats), 4000);
  Ranking ranking;
  if (width > 200 || rows < 100 || data.schema().format == Format::images ||
      is_constant(data, rows)) {
    with_threads(data.context, [&] { ranking = data.kind.rank_columns(data); });
  } else {
    std::vector<Importance> columns = shuffled_importances(data, rows, repeats);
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
            count_text(std::min(rows, data.rows.rows()), "row"), repeats),
        detects || metric == Metric::accuracy};
  }
  std::ranges::stable_sort(ranking.columns, std::greater(), &Importance::mean);
  return ranking;
}

}  // namespace hingewood::reporting
