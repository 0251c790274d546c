#include "commands/commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "hingewood/explain.hpp"
#include "hingewood/output_file.hpp"
#include "prediction_csv.hpp"

namespace hingewood::cli {
namespace {

/// A line for each row and output, or if the values are sparse for each of them and for the base.
void write_csv(const Explanation& explanation, const Table& table, OutputFile& out) {
  const auto cells = [on_terminal = out.is_terminal()](std::vector<std::string> names) {
    for (std::string& name : names) name = csv_cell(std::move(name), on_terminal);
    return names;
  };
  const std::vector<std::string> columns = cells(explanation.feature_names);
  const std::vector<std::string> outputs = cells(explanation.output_names);
  const bool is_sparse = explanation.is_sparse();
  const std::span<const Column> kept = table.source().verbatim;
  std::vector<std::string> names = {"row", "output", "column", "value"};
  if (!is_sparse) {
    names = {"row", "output", "base"};
    names.insert(names.end(), explanation.feature_names.begin(), explanation.feature_names.end());
  }
  // A kept column that the model reads too would have the name of its Shapley values.
  std::vector<Column> headed;
  for (const Column& column : kept) {
    const bool is_taken = std::ranges::count(names, column.name()) > 0;
    headed.push_back(Column::text(is_taken ? "kept_" + column.name() : column.name(), {}));
  }
  std::string text = fmt::format("{}{}", kept_header(headed, names, out.is_terminal()),
                                 fmt::join(cells(names), ","));
  const auto end = std::back_inserter(text);
  for (std::size_t line = 0; line < table.rows() * outputs.size(); ++line) {
    const std::size_t row = line / outputs.size();
    const std::size_t output = line % outputs.size();
    std::string start = "\n";
    for (const Column& column : kept)
      start += csv_cell(column.text_at(row), out.is_terminal()) + ',';
    start += fmt::format("{},{},", row, outputs[output]);
    fmt::format_to(end, "{}{}{}", start, is_sparse ? "(base)," : "",
                   explanation.base_values[output]);
    for (std::size_t entry = explanation.first_entry(row); entry < explanation.first_entry(row + 1);
         ++entry) {
      const double value = explanation.values[(entry * outputs.size()) + output];
      if (!is_sparse) {
        fmt::format_to(end, ",{}", value);
      } else if (value != 0) {
        fmt::format_to(end, "{}{},{}", start, columns[explanation.column_of(entry)], value);
      }
    }
    if (text.size() < 1 << 16) continue;
    out.write(text);
    text.clear();
  }
  out.write(text + '\n');
}

std::string importance_text(const Model& model, const Table& table, const Arguments& arguments,
                            const Context& context) {
  auto columns = permutation_importance(model, table,
                                        {.target = arguments.target,
                                         .metric = arguments.explaining.metric,
                                         .scoring = arguments.scoring},
                                        context);
  std::ranges::stable_sort(columns, std::greater(), &Importance::mean);
  return rendered(render::Importances{table.rows(), std::move(columns)}, arguments);
}

std::string effect_text(const Model& model, const Table& table, const Arguments& arguments,
                        const Context& context) {
  const std::size_t column = find_column(model.schema(), arguments.explaining.effect);
  return rendered(render::ColumnEffect{partial_dependence(model, table, column, 20,
                                                          arguments.scoring.weights, context),
                                       output_titles(model)},
                  arguments);
}

std::string what_if_text(const render::ChosenRows& rows, const Arguments& arguments,
                         const Context& context) {
  const CounterfactualOptions& options = arguments.explaining.what_if;
  render::WhatIfs found = {rows, options.to};
  for (std::size_t row = 0; row < rows.numbers.size(); ++row)
    found.answers.push_back(
        counterfactual(*rows.model, rows.table->take({&row, 1}), options, context));
  return rendered(found, arguments);
}

/// Those of `--row`, or else all.
std::vector<std::size_t> chosen_rows(const Table& table, std::vector<std::size_t> rows) {
  for (const std::size_t row : rows) {
    if (row < table.rows()) continue;
    throw ParameterError(fmt::format("--row is {}, but {} has the rows 0 to {}", row, table.title(),
                                     table.rows() - 1));
  }
  if (!rows.empty()) return rows;
  rows.resize(table.rows());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace

void run_explain(const Arguments& arguments, const ReadOptions& flags, Console& console) {
  const ExplainChoices& choices = arguments.explaining;
  const Model model = load_model(arguments, console.context());
  ReadOptions reading = flags;
  // Exactly the columns that get a value, even if a model from a LIBSVM file takes more.
  reading.trained = std::make_shared<const Schema>(model.schema());
  if (choices.importance) {
    (model.task() == Task::regress ? reading.numeric : reading.categorical)
        .push_back(arguments.target.empty() ? model.schema().target : arguments.target);
  } else if (!choices.rows.empty() && !model.schema().target.empty()) {
    reading.categorical.push_back(model.schema().target);
  }
  if (choices.importance || !choices.effect.empty())
    read_weights_as_numbers(reading, model, arguments);
  ReadOptions keeping = reading;
  keeping.verbatim = arguments.keep;
  Table table = read_table(arguments.data, keeping, console.context());
  const char* output = arguments.output.empty() ? "-" : arguments.output.c_str();
  if (choices.importance || !choices.effect.empty()) {
    console.print((choices.importance ? importance_text : effect_text)(
                      model, table, arguments, console.context("Explaining")),
                  output);
    return;
  }
  const render::ChosenRows rows = {&model, &table, chosen_rows(table, choices.rows)};
  if (!choices.rows.empty()) table = table.take(choices.rows);
  if (model.schema().features.empty() && table.width() > model.schema().width)
    table = table.without(arguments.keep);
  if (choices.counterfactual) {
    console.print(what_if_text(rows, arguments, console.context("Searching")), output);
    return;
  }
  std::optional<Table> background;
  if (!choices.background.empty())
    background = read_table(choices.background, reading, console.context());
  const Decisions decisions = choices.pairwise ? Decisions::pairwise : Decisions::per_class;
  const Explanation explanation =
      explain(model, table, {background ? &*background : nullptr, decisions},
              console.context("Explaining"));
  if (arguments.json || !choices.rows.empty()) {
    console.print(
        rendered(render::ExplainedRows{rows, &explanation, decisions, console.context().quiet()},
                 arguments),
        output);
    return;
  }
  if (!explanation.errors.empty())
    console.warn(fmt::format("the values are {}; --json gives their errors", explanation.method));
  OutputFile out(output, console.context());
  write_csv(explanation, table, out);
  out.commit();
}

}  // namespace hingewood::cli
