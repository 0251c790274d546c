#include "report/page.hpp"

#include <array>

#include "core/fail.hpp"
#include "hingewood/output_file.hpp"
#include "hingewood/version.hpp"
#include "metrics/scores.hpp"
#include "report/figures/figures.hpp"
#include "text/messages.hpp"

namespace hingewood::reporting {
namespace {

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

void write_file(const std::filesystem::path& path, std::string_view text, const Context& context) {
  OutputFile file(path, context);
  file.write(text);
  file.commit();
}

}  // namespace

std::string score_table(const ReportData& data) {
  if (data.scores.empty()) return "";
  std::string html =
      "<table>\n<tr><th>Score</th><th>Model</th><th>95% interval</th><th>Baseline</th></tr>\n";
  for (const Score& score : data.scores) {
    const auto text = [&](double value) {
      return escaped(score_text(score.metric, value, data.schema().target_notation));
    };
    html += fmt::format(
        "<tr><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>\n", metric_title(score.metric),
        text(score.value),
        score.interval ? text(score.interval->low) + " to " + text(score.interval->high) : "",
        text(score.baseline));
  }
  html += "</table>\n";
  if (data.truth.classes.empty()) return html;
  const auto labels = data.model->labels();
  return html + fmt::format(
                    "<p class=\"note\">The baseline ignores the columns. Precision, recall and F1 "
                    "are {}.</p>\n",
                    labels.size() == 2
                        ? "those of the class " + escaped(labels[data.truth.positive])
                        : "means over the classes");
}

std::string worst_table(const ReportData& data) {
  if (data.worst.empty()) return "";
  const bool detects = data.task() == Task::outliers;
  const std::vector<std::size_t>& lines = data.rows.source().lines;
  const auto row_of = [&](std::string_view tag, const std::array<std::string, 5>& cells) {
    std::string html = "<tr>";
    for (const std::string& cell : cells) {
      if (!cell.empty()) html += fmt::format("<{0}>{1}</{0}>", tag, escaped(shortened(cell, 200)));
    }
    return html + "</tr>\n";
  };
  std::string html =
      "<table>\n" +
      row_of("th", {"Row, from 0", lines.empty() ? "" : "Line",
                    data.truth.rows() == 0 ? "" : "True", "Predicted",
                    detects ? "Decision value"
                            : fmt::format("Share of all {}",
                                          metrics::loss_name(data.task(), data.predictions))});
  for (const WorstRow& worst : data.worst) {
    html += row_of("td", {std::to_string(data.numbers[worst.row]),
                          lines.empty() ? "" : std::to_string(lines[worst.row]),
                          data.truth_text(worst.row), data.prediction_text(worst.row),
                          detects ? number_text(-worst.loss) : percent_text(worst.share)});
  }
  return html + "</table>\n";
}

void Sections::close(std::string_view heading, double done, std::string_view lead) {
  context_->throw_if_cancelled();
  if (context_->on_progress) context_->on_progress(done);
  if (placed_ == report_->figures.size() && lead.empty()) return;
  html_ += fmt::format("<h2>{}</h2>\n{}<div class=\"figures\">\n", heading, lead);
  for (; placed_ < report_->figures.size(); ++placed_) {
    const Figure& figure = report_->figures[placed_];
    html_ += fmt::format(
        "<figure data-name=\"{}\">\n<h3>{}</h3>\n{}<figcaption>{}</figcaption>\n</figure>\n",
        figure.name, escaped(figure.title), figure.svg, escaped(figure.caption));
  }
  html_ += "</div>\n";
}

std::string Sections::element() const {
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

}  // namespace hingewood::reporting

namespace hingewood {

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
<body style="margin:0;background:#fff">
{}</body>
</html>
)",
                     reporting::escaped(title), element);
}

void Report::save(const std::filesystem::path& path, const Context& context) const {
  reporting::write_file(path, html(), context);
}

void Report::save_figures(const std::filesystem::path& folder, const Context& context) const {
  std::error_code problem;
  std::filesystem::create_directories(folder, problem);
  if (problem)
    fail("cannot make the folder {}: {}; choose another", text::quote(folder.string()),
         problem.message());
  for (const Figure& figure : figures)
    reporting::write_file(folder / (figure.name + ".svg"), figure.svg, context);
}

}  // namespace hingewood
