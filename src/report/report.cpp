#include "hingewood/report.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/row_list.hpp"
#include "data/schema.hpp"
#include "report/figures/figures.hpp"
#include "report/page.hpp"
#include "text/messages.hpp"

namespace hingewood {
namespace {

using namespace reporting;

/// Wider rows make what-if questions slow, and one column in so many says little.
constexpr std::size_t most_sliced_columns = 1000;

std::optional<std::array<std::size_t, 2>> boundary_columns(const Model& model,
                                                           const KindFigures& kind,
                                                           std::span<const std::string> names) {
  if (names.empty()) return std::nullopt;
  if (!kind.has_columns)
    fail<ParameterError>("columns do not apply to a precomputed kernel; leave them out");
  data::refuse_text(model.schema(), "the boundary", "leave columns out");
  if (names.size() != 2)
    fail<ParameterError>("the boundary is drawn over two columns, not {}; name two", names.size());
  const std::array columns = {find_column(model.schema(), names[0]),
                              find_column(model.schema(), names[1])};
  if (columns[0] == columns[1])
    fail<ParameterError>("both columns of the boundary are {}; name two that differ",
                         text::quote(names[0]));
  return columns;
}

/// A library warning is a clause, and the page is in sentences.
std::string as_sentence(std::string text) {
  if (!text.empty() && text.front() >= 'a' && text.front() <= 'z')
    text.front() = static_cast<char>(text.front() - 'a' + 'A');
  return text.ends_with('.') ? text : text + ".";
}

std::string for_target(const std::string& target) {
  return target.empty() ? "" : " for " + shortened(target, 400);
}

/// `out` may hold what comes before the model's own part.
Report complete(Report out, const Model& model, const Table& table, const ReportOptions& options,
                const Context& context) {
  const KindFigures figures = figures_for(model);
  const auto columns = boundary_columns(model, figures, options.columns);
  if (options.row >= table.rows() && table.rows() > 0) {
    fail<ParameterError>("row is {}, but {} has the rows 0 to {}", options.row, table.title(),
                         table.rows() - 1);
  }
  Sections sections(out, context);
  sections.close("Which kind of model", 0);
  Context recording = context;
  recording.on_warning = [&](std::string_view message, WarningKind kind) {
    out.warnings.push_back(as_sentence(std::string(message)));
    context.warn(message, kind);
  };
  ReportData data(model, figures, table, options, recording);
  const bool is_sampled = data.rows.rows() < data.usable_rows;
  out.notes.push_back(fmt::format(
      "The scores are from {} {}. Some figures use a random sample of those, and their captions "
      "give its size.",
      is_sampled ? fmt::format("a random sample of {} of the", count_text(data.rows.rows()))
                 : "all",
      count_text(data.usable_rows, "row")));
  if (std::ranges::count(data.truth.weights, 1.0) < std::ssize(data.truth.weights)) {
    out.notes.push_back(fmt::format(
        "Scores, counts, importances and effects take each row as often as its weight{} says.",
        data.weight_column.empty() ? "" : " in " + shortened(data.weight_column, 400)));
  }
  add_class_figure(data, out);
  if (data.kind.has_columns) add_worst_rows(data, out);
  sections.close(model.task() == Task::outliers ? "The strongest anomalies" : "Where it is wrong",
                 0.1, worst_table(data));
  add_score_figures(data, out);
  add_decision_figures(data, out);
  sections.close("How good it is", 0.15, score_table(data));

  data.ranking = rank_columns(data);
  const bool has_columns = data.kind.has_columns;
  const bool is_narrow =
      model.schema().width <= most_sliced_columns && model.schema().format != Format::images;
  add_importance_figures(data, out);
  if (has_columns && is_narrow) add_effect_figures(data, out);
  sections.close("What drives it", 0.6);

  const bool has_few_functions = model.reports().size() <= 1000;
  if (data::has_text(model.schema())) {
    out.notes.emplace_back("A model of words has no boundary to draw.");
  } else if (columns || (has_columns && is_narrow && has_few_functions)) {
    add_boundary_figures(data, columns, out);
  } else {
    out.notes.emplace_back(has_columns
                               ? "With so many columns or classes, the boundary is drawn only over "
                                 "columns that you name."
                               : "A precomputed kernel has no columns to draw or to explain by.");
  }
  add_slack(data, out);
  add_tree_figure(data, out);
  add_votes(data, options.row, out);
  if (has_columns) add_waterfall(data, options.row, out);
  sections.close("How it decides", 0.95);
  add_search_figures(data, out);
  sections.close("How it was trained", 1);

  const std::vector<std::string> from_rows = std::exchange(out.warnings, {});
  add_summary(data, out);
  for (std::string& warning : out.warnings) {
    warning = as_sentence(warning);
    context.warn(warning);
  }
  out.warnings.insert(out.warnings.end(), from_rows.begin(), from_rows.end());
  if (out.title.empty()) {
    const bool detects = model.task() == Task::outliers;
    out.title = data.summary.title + for_target(detects ? "outliers" : model.schema().target);
  }
  out.element = sections.element();
  return out;
}

}  // namespace

Report report(const Model& model, const Table& table, const ReportOptions& options,
              const Context& context) {
  return complete({}, model, table, options, context);
}

std::vector<Figure> score_figures(const Model& model, const Table& table,
                                  const ReportOptions& options, const Context& context) {
  const ReportData data(model, figures_for(model), table, options, context);
  Report out;
  add_score_figures(data, out);
  add_class_figure(data, out);
  add_decision_figures(data, out);
  return std::move(out.figures);
}

Report report(const Examples& examples, const Comparison& comparison, const Context& context) {
  const Model& winner = comparison.winning_model();
  const std::vector<std::size_t>& rows = comparison.rows.held_out;
  Report out = {.title = "Models compared" + for_target(examples.target)};
  out.summary.push_back(
      fmt::format("Each kind of model was tuned on {} and scored on {} others. {} won.",
                  count_text(comparison.rows.training.size(), "row"), count_text(rows.size()),
                  summarise(winner).title));
  for (const std::string& remark : comparison.remarks) out.summary.push_back(as_sentence(remark));
  for (const Contender& contender : comparison.contenders) {
    if (!contender.error.empty())
      out.warnings.push_back(
          as_sentence(fmt::format("the model {} failed: {}", contender.name, contender.error)));
  }
  out.figures.push_back(comparison_figure(comparison, examples.target_notation));
  const Column truth =
      examples.task == Task::regress
          ? Column::numeric(examples.target, examples.values)
          : Column::categorical(examples.target, examples.classes.codes, examples.classes.labels);
  out.notes.emplace_back(
      "The rest of the page is about the winner as it was scored, before any refit on all rows. "
      "Row numbers count the held-out rows, and lines are those of the file.");
  return complete(
      std::move(out), winner, examples.features.take(rows),
      {.truth = truth.take(rows), .scoring = {{.values = gather_if_any(examples.weights, rows)}}},
      context);
}

}  // namespace hingewood
