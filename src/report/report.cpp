#include "hingewood/report.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "data/spelling.hpp"
#include "hingewood/output_file.hpp"
#include "hingewood/version.hpp"
#include "report/figures.hpp"

namespace hingewood {
namespace {

using drawing::count_text;
using drawing::escaped;

// Every rule is under one class, since a notebook shows the element inside a page of its own.
constexpr std::string_view style = R"(<style>
.hingewood{max-width:1340px;margin:0 auto;padding:12px 12px 24px;background:#fff;color:#222;
  font:16px/1.5 Helvetica,Arial,"Liberation Sans",sans-serif;overflow-wrap:anywhere}
.hingewood h1{font-size:1.6em;line-height:1.25;margin:.5em 0}
.hingewood h2{font-size:1.25em;margin:1.5em 0 .6em;border-bottom:1px solid #ddd}
.hingewood h3{font-size:1em;margin:0 0 .3em}
.hingewood p{max-width:46em;margin:.5em 0}
.hingewood .warning{border-left:4px solid #d55e00;background:#fdf1e8;padding:.5em .75em}
.hingewood .figures{display:grid;margin-top:1em;gap:28px 32px;
  grid-template-columns:repeat(auto-fill,minmax(min(100%,380px),1fr))}
.hingewood figure{margin:0;min-width:0;max-width:520px}
.hingewood figure>svg{display:block;width:100%;height:auto}
.hingewood figcaption,.hingewood .note{font-size:.875em;color:#555}
.hingewood table{border-collapse:collapse;margin:1em 0;font-size:.875em;
  display:block;overflow-x:auto;overflow-wrap:normal}
.hingewood td,.hingewood th{padding:.2em 0 .2em .8em;text-align:right;border-bottom:1px solid #ddd}
.hingewood tr>:first-child{padding-left:0;text-align:left}
</style>
)";

/// Wider rows make what-if questions slow, and one column in so many says little.
constexpr std::size_t most_sliced_columns = 1000;

bool is_precomputed(const Model& model) {
  return model.kernel_svm() != nullptr && model.kernel_svm()->kernel.kind == Kernel::precomputed;
}

std::optional<std::array<std::size_t, 2>> boundary_columns(const Model& model,
                                                           std::span<const std::string> names) {
  if (names.empty()) return std::nullopt;
  if (is_precomputed(model))
    fail<ParameterError>("columns do not apply to a precomputed kernel; leave them out");
  if (names.size() != 2)
    fail<ParameterError>("the boundary is drawn over two columns, not {}; name two", names.size());
  const std::array columns = {find_column(model.schema(), names[0]),
                              find_column(model.schema(), names[1])};
  if (columns[0] == columns[1])
    fail<ParameterError>("both columns of the boundary are {}; name two that differ",
                         quote(names[0]));
  return columns;
}

/// A library warning is a clause, and the page is in sentences.
std::string as_sentence(std::string text) {
  if (!text.empty() && text.front() >= 'a' && text.front() <= 'z')
    text.front() = static_cast<char>(text.front() - 'a' + 'A');
  return text.ends_with('.') ? text : text + ".";
}

std::string score_table(const Study& study) {
  if (study.scores.empty()) return "";
  std::string html =
      "<table>\n<tr><th>Score</th><th>Model</th><th>95% interval</th><th>Baseline</th></tr>\n";
  for (const Score& score : study.scores) {
    const auto text = [&](double value) {
      return escaped(score_text(score.metric, value, study.schema().target_notation));
    };
    html += fmt::format(
        "<tr><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>\n", metric_title(score.metric),
        text(score.value),
        score.interval ? text(score.interval->low) + " to " + text(score.interval->high) : "",
        text(score.baseline));
  }
  html += "</table>\n";
  if (study.classes.empty()) return html;
  const auto labels = study.model->labels();
  return html + fmt::format(
                    "<p class=\"note\">The baseline ignores the columns. Precision, recall and F1 "
                    "are {}.</p>\n",
                    labels.size() == 2 ? "those of the class " + escaped(labels[1])
                                       : "means over the classes");
}

/// Lays out the figures as they are added.
class Sections {
 public:
  Sections(const Report& report, const Context& context) : report_(&report), context_(&context) {}

  /// Puts the figures since the last section under a heading. `done` is the share of the work.
  void close(std::string_view heading, double done, std::string_view lead = "") {
    context_->throw_if_cancelled();
    if (context_->on_progress) context_->on_progress(done);
    if (placed_ == report_->figures.size()) return;
    html_ += fmt::format("<h2>{}</h2>\n{}<div class=\"figures\">\n", heading, lead);
    for (; placed_ < report_->figures.size(); ++placed_) {
      const Figure& figure = report_->figures[placed_];
      html_ += fmt::format(
          "<figure data-name=\"{}\">\n<h3>{}</h3>\n{}<figcaption>{}</figcaption>\n</figure>\n",
          figure.name, escaped(figure.title), figure.svg, escaped(figure.caption));
    }
    html_ += "</div>\n";
  }

  [[nodiscard]] std::string element() const {
    std::string html =
        fmt::format("<div class=\"hingewood\">\n{}<h1>{}</h1>\n", style, escaped(report_->title));
    for (const std::string& text : report_->summary) html += "<p>" + escaped(text) + "</p>\n";
    for (const std::string& text : report_->warnings)
      html += "<p class=\"warning\"><b>Warning.</b> " + escaped(text) + "</p>\n";
    html += html_ + "<h2>About this report</h2>\n";
    for (const std::string& text : report_->notes)
      html += "<p class=\"note\">" + escaped(text) + "</p>\n";
    return html + fmt::format("<p class=\"note\">Made by Hingewood {}.</p>\n</div>\n", version());
  }

 private:
  const Report* report_;
  const Context* context_;
  std::string html_;
  std::size_t placed_ = 0;
};

/// `out` may hold what comes before the model's own part.
Report complete(Report out, const Model& model, const Table& table, const ReportOptions& options,
                const Context& context) {
  const auto columns = boundary_columns(model, options.columns);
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
  Study study(model, table, options, recording);
  const bool is_sampled = study.rows.rows() < study.usable_rows;
  out.notes.push_back(fmt::format(
      "The scores are from {} {}. Some figures use a random sample of those, and their captions "
      "give its size.",
      is_sampled ? fmt::format("a random sample of {} of the", count_text(study.rows.rows(), ""))
                 : "all",
      count_text(study.usable_rows, "row")));
  add_score_figures(study, out);
  sections.close("How good it is", 0.15, score_table(study));

  study.ranking = rank_columns(study);
  const bool has_columns = !is_precomputed(model);
  const bool is_narrow =
      model.schema().width <= most_sliced_columns && model.schema().format != Format::images;
  add_importance_figures(study, out);
  if (has_columns && is_narrow) add_effect_figures(study, out);
  sections.close("What drives it", 0.6);

  const bool has_few_functions = model.reports().size() <= 1000;
  if (columns || (has_columns && is_narrow && has_few_functions)) {
    add_boundary_figures(study, columns, out);
  } else {
    out.notes.emplace_back(has_columns
                               ? "With so many columns or classes, the boundary is drawn only over "
                                 "columns that you name."
                               : "A precomputed kernel has no columns to draw or to explain by.");
  }
  add_tree_figure(study, out);
  if (has_columns) add_waterfall(study, options.row, out);
  sections.close("How it decides", 0.95);
  add_search_figures(study, out);
  sections.close("How it was trained", 1);

  const std::vector<std::string> from_rows = std::exchange(out.warnings, {});
  add_summary(study, out);
  for (std::string& warning : out.warnings) {
    warning = as_sentence(warning);
    context.warn(warning);
  }
  out.warnings.insert(out.warnings.end(), from_rows.begin(), from_rows.end());
  if (out.title.empty())
    out.title = kind_title(model.params()) +
                (model.task() == Task::outliers
                     ? " for outliers"
                     : (model.schema().target.empty()
                            ? ""
                            : " for " + drawing::shortened(model.schema().target, 400)));
  out.element = sections.element();
  return out;
}

void write_file(const std::filesystem::path& path, std::string_view text, const Context& context) {
  OutputFile file(path, context);
  file.write(text);
  file.commit();
}

}  // namespace

std::string Report::html() const {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{}</title>
</head>
<body style="margin:0">
{}</body>
</html>
)",
                     escaped(title), element);
}

void Report::save(const std::filesystem::path& path, const Context& context) const {
  write_file(path, html(), context);
}

void Report::save_figures(const std::filesystem::path& folder, const Context& context) const {
  std::error_code problem;
  std::filesystem::create_directories(folder, problem);
  if (problem)
    fail("cannot make the folder {}: {}; choose another", quote(folder.string()),
         problem.message());
  for (const Figure& figure : figures)
    write_file(folder / (figure.name + ".svg"), figure.svg, context);
}

Report report(const Model& model, const Table& table, const ReportOptions& options,
              const Context& context) {
  return complete({}, model, table, options, context);
}

Report report(const Examples& examples, const Comparison& comparison, const Context& context) {
  const Model& winner = comparison.winning_model();
  const std::vector<std::size_t>& rows = comparison.rows.held_out;
  Report out = {
      .title = "Models compared" +
               (examples.target.empty() ? "" : " for " + drawing::shortened(examples.target, 400))};
  out.summary.push_back(
      fmt::format("Each kind of model was tuned on {} and scored on {} others. {} won.",
                  count_text(comparison.rows.training.size(), "row"), count_text(rows.size(), ""),
                  kind_title(winner.params())));
  for (const std::string& remark : comparison.remarks) out.summary.push_back(as_sentence(remark));
  for (const Contender& contender : comparison.contenders) {
    if (!contender.error.empty())
      out.warnings.push_back(
          as_sentence(fmt::format("the model {} failed: {}", contender.name, contender.error)));
  }
  add_comparison_figure(comparison, examples.target_notation, out);
  const Column truth =
      examples.task == Task::regress
          ? Column::numeric(examples.target, examples.values)
          : Column::categorical(examples.target, examples.classes.codes, examples.classes.labels);
  out.notes.emplace_back(
      "The rest of the page is about the winner as it was scored, before any refit on all rows. "
      "Row numbers count the held-out rows.");
  return complete(std::move(out), winner, examples.features.take(rows), {.truth = truth.take(rows)},
                  context);
}

}  // namespace hingewood
