#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "explain/cells.hpp"
#include "hingewood/detail/render.hpp"
#include "hingewood/detail/summary.hpp"
#include "hingewood/detail/text_layout.hpp"

namespace hingewood::render {
namespace {

/// Where the row is, its kept cells, and its true value if the file has that.
TextRows row_heading(const ChosenRows& rows, std::size_t row) {
  const Table& table = *rows.table;
  TextRows lines = {{"Row", std::to_string(rows.numbers[row])}};
  if (!table.source().lines.empty()) lines[0][1] += fmt::format(" ({})", table.place(row));
  for (const Column& column : table.source().verbatim)
    lines.push_back({column.name(), column.text_at(row)});
  const std::string& target = rows.model->schema().target;
  std::string truth;
  if (table.has_labels() || std::ranges::count(table.names(), target) > 0)
    truth = table.target(table.has_labels() ? "" : target).text_at(row);
  if (!truth.empty()) lines.push_back({"True value", truth});
  return lines;
}

std::string written_cell(const ExplainedRows& rows, std::size_t row, std::size_t column) {
  const Schema& schema = rows.model->schema();
  const Table one = rows.table->take({&row, 1});
  const bool by_name = !schema.features.empty() && !one.names().empty();
  const std::string text =
      (by_name ? one.column(schema.features[column].name) : one.column_at(column)).text_at(0);
  if (!schema.features.empty() && schema.features[column].is_text() && !text.empty())
    return "its text";
  return text.empty() ? "missing" : text;
}

std::string terms_text(const ExplainedRows& rows, std::size_t row, std::size_t output,
                       const std::string& title) {
  const Explanation& explanation = *rows.explanation;
  const std::size_t outputs = explanation.output_names.size();
  const std::size_t first = explanation.first_entry(row);
  const auto place_of = [&](std::size_t entry) { return ((first + entry) * outputs) + output; };
  const auto value = [&](std::size_t entry) { return explanation.values[place_of(entry)]; };
  const auto order = explaining::largest(explanation.first_entry(row + 1) - first,
                                         [&](std::size_t entry) { return std::abs(value(entry)); });
  double total = explanation.base_values[output];
  TextRows lines = {{"Column", "Value", title}, {"(base)", "", amount_text(total)}};
  if (!explanation.errors.empty()) lines.front().emplace_back("Standard error");
  constexpr std::size_t most_shown = 20;
  double rest = 0;
  for (std::size_t place = 0; place < order.size(); ++place) {
    const std::size_t entry = order[place];
    const std::size_t column = explanation.column_of(first + entry);
    total += value(entry);
    rest += place < most_shown ? 0 : value(entry);
    if (place >= most_shown) continue;
    lines.push_back({explanation.feature_names[column], written_cell(rows, row, column),
                     change_text(value(entry))});
    if (!explanation.errors.empty())
      lines.back().push_back(fmt::format("{:.2g}", explanation.errors[place_of(entry)]));
  }
  if (order.size() > most_shown)
    lines.push_back(
        {fmt::format("({} more)", with_commas(order.size() - most_shown)), "", change_text(rest)});
  lines.push_back({"(sum)", "", amount_text(total)});
  return '\n' + align(lines, 2);
}

std::string influence_text(const Model& model, std::span<const Influence> influences) {
  const bool classifies = model.task() == Task::classify;
  TextRows lines = {{"Training row", classifies ? "Class" : "", "Pulls", "Share of all the pull"}};
  for (const Influence& each : influences) {
    std::string way = each.weight > 0 ? "up" : "down";
    if (model.task() == Task::outliers) way = "towards inlier";
    if (classifies) way = each.weight > 0 ? "for the prediction" : "against it";
    lines.push_back(
        {std::to_string(each.row), each.label, way, fmt::format("{:.3g}%", 100 * each.share)});
  }
  return listing(lines, 3);
}

std::string word_listing(const Model& model, const Table& row, const Predictions& found,
                         const Context& context) {
  const std::vector<WordEffect> effects = word_effects(model, row, 10, context).front();
  if (effects.empty()) return "";
  const std::size_t output = effects.front().values.size() == 1 ? 0 : found.classes.front();
  TextRows lines = {{"Column", "Word", output_titles(model)[output] + ", less that without it"}};
  for (const WordEffect& effect : effects)
    lines.push_back({column_name(model.schema(), effect.column), effect.word,
                     change_text(effect.values[output])});
  return listing(lines, 2);
}

std::string row_text(const ExplainedRows& rows, std::size_t row) {
  const Model& model = *rows.model;
  const Table table = rows.table->take({&row, 1});
  const Summary summary = summarise(model);
  const Predictions found = model.predict_rows(table, {}, rows.context);
  std::vector<std::string> predicted;
  std::ranges::transform(found.values, std::back_inserter(predicted), amount_text);
  for (const std::int32_t label : found.classes) predicted.push_back(model.labels()[label]);
  TextRows heading = row_heading(rows, row);
  // A wrong label is best understood beside the right one.
  const std::string truth = heading.back().front() == "True value" ? heading.back().back() : "";
  heading.push_back({"Prediction", join(predicted)});
  heading.push_back({"Shapley values", rows.explanation->method});
  std::string text = align(heading, 2);
  if (summary.has_rules)
    text.append("\n").append(path_sentences(model, table, rows.context).front()).append("\n");
  const std::vector<std::string> titles = output_titles(model, rows.decisions);
  const auto contrasts = model.contrasts();
  for (std::size_t output = 0; output < titles.size(); ++output) {
    const bool matters =
        titles.size() == 1 || found.classes.empty() ||
        (rows.decisions == Decisions::pairwise
             ? contrasts[output].side(found.classes[0]) != 0
             : std::ranges::count(found.classes, static_cast<std::int32_t>(output)) > 0 ||
                   (titles.size() > 2 && model.labels()[output] == truth));
    if (matters) text += terms_text(rows, row, output, titles[output]);
  }
  text += word_listing(model, table, found, rows.context);
  if (!summary.has_influential_rows) return text;
  return text + influence_text(model, influential_rows(model, table, 5, rows.context).front());
}

/// What the numbers of the tables are.
std::string legend(const ExplainedRows& rows) {
  const Model& model = *rows.model;
  std::string text =
      "The base is the output before any column is known. Each column adds its Shapley value.";
  if (model.task() == Task::outliers) {
    text += " A decision value below 0 means an outlier.";
  } else if (output_titles(model, rows.decisions).front().starts_with("Votes")) {
    text +=
        " A class gets a vote for each class that it beats, and up to a third of one for how "
        "clearly.";
  } else if (model.has_decisions()) {
    text += " A decision value is 0 on the boundary, and 1 or -1 on the margins.";
  }
  if (summarise(model).has_influential_rows)
    text +=
        " Each support vector pulls by its coefficient times its likeness to the row, and most "
        "pulls cancel.";
  return paragraph(text);
}

}  // namespace

std::string as_text(const ExplainedRows& rows) {
  std::string text;
  for (std::size_t row = 0; row < rows.numbers.size(); ++row)
    text.append(row == 0 ? "" : "\n").append(row_text(rows, row));
  return text + legend(rows);
}

std::string as_text(const WhatIfs& rows) {
  std::string text;
  for (std::size_t row = 0; row < rows.answers.size(); ++row) {
    const Counterfactual& found = rows.answers[row];
    const std::string none =
        fmt::format("none{}: no change to the free columns, within their training range, {} {}",
                    found.is_exact ? "" : " found", found.is_exact ? "gives" : "gave",
                    rows.to.empty() ? "another label" : rows.to);
    TextRows heading = row_heading(rows, row);
    heading.push_back({"Prediction", found.from});
    heading.push_back(
        {"Counterfactual", found.changes.empty() ? none : found.to + ", with the changes below"});
    heading.push_back({"Method", found.method});
    text.append(row == 0 ? "" : "\n").append(align(heading, 2));
    TextRows changes = {{"Column", "From", "To"}};
    for (const Change& change : found.changes)
      changes.push_back({change.name, change.from.empty() ? "missing" : change.from, change.to});
    if (changes.size() > 1) text += '\n' + align(changes, 3);
  }
  return text;
}

std::string importance_title(std::optional<Metric> metric) {
  if (!metric) return "Share of verdicts changed";
  return fmt::format("{} in {}", is_loss(*metric) ? "Rise" : "Fall",
                     *metric == Metric::accuracy ? "accuracy" : metric_title(*metric));
}

std::string as_text(const Importances& importances) {
  TextRows rows = {
      {"Column", importance_title(importances.columns.front().metric), "Standard error"}};
  for (const Importance& each : importances.columns)
    rows.push_back(
        {each.name, fmt::format("{:.4f}", each.mean), fmt::format("{:.4f}", each.spread)});
  return "With each column shuffled, on " + with_commas(importances.rows) + " rows:\n" +
         listing(rows, 1);
}

std::string as_text(const ColumnEffect& column) {
  const Effect& effect = column.effect;
  const std::size_t outputs = effect.output_names.size();
  TextRows rows = {column.titles};
  rows.front().insert(rows.front().begin(), effect.name);
  for (std::size_t point = 0; point < effect.points.size(); ++point) {
    rows.push_back({effect.points[point]});
    for (const double value : std::span(effect.values).subspan(point * outputs, outputs))
      rows.back().push_back(amount_text(value));
  }
  return "The mean output if every row had this value:\n" + listing(rows, 1);
}

}  // namespace hingewood::render
