#include "commands/commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "hingewood/detail/summary.hpp"
#include "hingewood/explain.hpp"
#include "hingewood/output_file.hpp"
#include "render/json_text.hpp"
#include "render/prediction_csv.hpp"
#include "render/text_layout.hpp"

namespace hingewood::cli {
namespace {

Json rows_of(std::span<const double> values, std::size_t width) {
  Json rows = Json::array();
  for (; !values.empty(); values = values.subspan(width))
    rows.push_back(
        std::vector(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(width)));
  return rows;
}

/// Rows x entries, and x outputs where there are several.
Json nested(std::span<const double> values, const Explanation& explanation, std::size_t count) {
  const std::size_t outputs = explanation.output_names.size();
  Json rows = Json::array();
  for (std::size_t row = 0; row < count; ++row) {
    const std::size_t first = explanation.first_entry(row);
    const auto own =
        values.subspan(first * outputs, (explanation.first_entry(row + 1) - first) * outputs);
    rows.push_back(outputs == 1 ? Json(std::vector(own.begin(), own.end()))
                                : rows_of(own, outputs));
  }
  return rows;
}

/// Each kept column's cells, as the file spells them.
void add_kept(std::span<const Column> kept, Json& object) {
  for (const Column& column : kept) {
    Json& cells = object["kept"][column.name()];
    for (std::size_t row = 0; row < column.rows(); ++row) cells.push_back(column.text_at(row));
  }
}

/// Where the one row is, and its kept cells.
TextRows row_heading(const Table& table) {
  TextRows rows = {{"Row", table.place(0)}};
  for (const Column& column : table.source().verbatim)
    rows.push_back({column.name(), column.text_at(0)});
  return rows;
}

std::string as_json(const Model& model, const Table& table, const Explanation& explanation,
                    const Context& context) {
  const Summary summary = summarise(model);
  Json object = {{"rows", table.rows()},
                 {"method", explanation.method},
                 {"feature_names", explanation.feature_names},
                 {"output_names", explanation.output_names},
                 {"base_values", explanation.base_values},
                 {"values", nullptr},
                 {"errors", nullptr},
                 {"predictions", model.predict(table, context)}};
  if (const std::size_t targets = model.targets().size(); targets > 0) {
    const Json flat = std::exchange(object["predictions"], Json::array());
    for (std::size_t place = 0; place < flat.size(); ++place)
      object["predictions"][place / targets].push_back(flat[place]);
  }
  add_kept(table.source().verbatim, object);
  object["values"] = nested(explanation.values, explanation, table.rows());
  if (!explanation.errors.empty())
    object["errors"] = nested(explanation.errors, explanation, table.rows());
  for (std::size_t row = 0; row < table.rows() && explanation.is_sparse(); ++row) {
    Json& own = object["columns"].emplace_back(Json::array());
    for (std::size_t entry = explanation.first_entry(row); entry < explanation.first_entry(row + 1);
         ++entry)
      own.push_back(explanation.column_of(entry));
  }
  if (summary.has_rules) object["paths"] = path_sentences(model, table, context);
  if (!summary.has_influential_rows) return dump(object);
  for (const auto& list : influential_rows(model, table, 5, context)) {
    Json& own = object["influential_rows"].emplace_back(Json::array());
    for (const Influence& each : list)
      own.push_back({{"row", each.row}, {"label", each.label}, {"weight", each.weight}});
  }
  return dump(object);
}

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

std::string cell_text(const Table& table, const Schema& schema, std::size_t column) {
  const bool by_name = !schema.features.empty() && !table.names().empty();
  const std::string text =
      (by_name ? table.column(schema.features[column].name) : table.column_at(column)).text_at(0);
  return text.empty() ? "missing" : text;
}

std::string terms_text(const Model& model, const Table& table, const Explanation& explanation,
                       std::size_t output) {
  const std::size_t outputs = explanation.output_names.size();
  const auto value = [&](std::size_t entry) {
    return explanation.values[(entry * outputs) + output];
  };
  std::vector<std::size_t> order(explanation.first_entry(1));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t entry) { return std::abs(value(entry)); });
  const std::string& name = explanation.output_names[output];
  const bool regresses = model.task() == Task::regress;
  const std::string title =
      regresses ? name : (model.has_decisions() ? "Decision for " : "Probability of ") + name;

  TextRows rows = {{"Column", "Value", title},
                   {"(base)", "", fmt::format("{:.6g}", explanation.base_values[output])}};
  if (!explanation.errors.empty()) rows.front().emplace_back("Standard error");
  constexpr std::size_t most_shown = 20;
  double total = explanation.base_values[output];
  double rest = 0;
  for (std::size_t place = 0; place < order.size(); ++place) {
    const std::size_t entry = order[place];
    const std::size_t column = explanation.column_of(entry);
    total += value(entry);
    rest += place < most_shown ? 0 : value(entry);
    if (place >= most_shown) continue;
    rows.push_back({explanation.feature_names[column], cell_text(table, model.schema(), column),
                    fmt::format("{:+.6g}", value(entry))});
    if (!explanation.errors.empty())
      rows.back().push_back(fmt::format("{:.2g}", explanation.errors[(entry * outputs) + output]));
  }
  if (order.size() > most_shown)
    rows.push_back({fmt::format("({} more)", with_commas(order.size() - most_shown)), "",
                    fmt::format("{:+.6g}", rest)});
  rows.push_back({"(sum)", "", fmt::format("{:.6g}", total)});
  return '\n' + align(rows, 2);
}

std::string one_row_text(const Model& model, const Table& table, const Explanation& explanation,
                         bool pairwise, const Context& context) {
  const Summary summary = summarise(model);
  TextRows heading = row_heading(table);
  heading.push_back({"Prediction", join(model.predict(table, context))});
  heading.push_back({"Shapley values", explanation.method});
  std::string text = align(heading, 2);
  if (summary.has_rules)
    text.append("\n").append(path_sentences(model, table, context).front()).append("\n");
  const auto classes = model.predict_rows(table, {}, context).classes;
  const auto contrasts = model.contrasts();
  for (std::size_t output = 0; output < explanation.output_names.size(); ++output) {
    const bool matters =
        explanation.output_names.size() == 1 || classes.empty() ||
        (pairwise ? contrasts[output].side(classes[0]) != 0
                  : std::ranges::count(classes, static_cast<std::int32_t>(output)) > 0);
    if (matters) text += terms_text(model, table, explanation, output);
  }
  if (!summary.has_influential_rows) return text;
  TextRows rows = {
      {"Training row", model.task() == Task::classify ? "Class" : "", "Weight on the prediction"}};
  const auto lists = influential_rows(model, table, 5, context);
  for (const Influence& each : lists.front())
    rows.push_back({std::to_string(each.row), each.label, fmt::format("{:+.4g}", each.weight)});
  return text + listing(rows, 2);
}

std::string counterfactual_text(const Model& model, const Table& row, const Arguments& arguments,
                                const Context& context) {
  const Counterfactual found = counterfactual(model, row, arguments.explaining.what_if, context);
  const bool exists = !found.changes.empty();
  Json object = {{"prediction", found.from},
                 {"to", exists ? Json(found.to) : Json()},
                 {"exact", found.is_exact},
                 {"method", found.method},
                 {"changes", Json::array()}};
  TextRows changes = {{"Column", "From", "To"}};
  for (const Change& change : found.changes) {
    object["changes"].push_back(
        {{"column", change.name}, {"from", change.from}, {"to", change.to}});
    changes.push_back({change.name, change.from.empty() ? "missing" : change.from, change.to});
  }
  add_kept(row.source().verbatim, object);
  if (arguments.json) return dump(object);
  const std::string& goal = arguments.explaining.what_if.to;
  TextRows heading = row_heading(row);
  heading.push_back({"Prediction", found.from});
  heading.push_back(
      {"Counterfactual",
       exists ? found.to + ", with the changes below"
              : fmt::format(
                    "none{}: no change to the free columns, within their training range, {} {}",
                    found.is_exact ? "" : " found", found.is_exact ? "gives" : "gave",
                    goal.empty() ? "another label" : goal)});
  heading.push_back({"Method", found.method});
  return align(heading, 2) + (exists ? '\n' + align(changes, 3) : "");
}

std::string importance_text(const Model& model, const Table& table, const Arguments& arguments,
                            const Context& context) {
  auto importances = permutation_importance(model, table,
                                            {.target = arguments.target,
                                             .metric = arguments.explaining.metric,
                                             .scoring = arguments.scoring},
                                            context);
  std::ranges::stable_sort(importances, std::greater(), &Importance::mean);
  Json columns = Json::array();
  const std::optional<Metric> metric = importances.front().metric;
  const std::string title =
      metric ? fmt::format("{} in {}", is_loss(*metric) ? "Rise" : "Fall",
                           *metric == Metric::accuracy ? "accuracy" : metric_title(*metric))
             : "Verdicts changed";
  TextRows rows = {{"Column", title, "Standard error"}};
  for (const Importance& each : importances) {
    columns.push_back({{"name", each.name}, {"importance", each.mean}, {"spread", each.spread}});
    rows.push_back(
        {each.name, fmt::format("{:.4f}", each.mean), fmt::format("{:.4f}", each.spread)});
  }
  return arguments.json ? dump({{"rows", table.rows()},
                                {"metric", metric ? Json(metric_name(*metric)) : Json()},
                                {"columns", columns}})
                        : "With each column shuffled, on " + with_commas(table.rows()) +
                              " rows:\n" + listing(rows, 1);
}

std::string effect_text(const Model& model, const Table& table, const Arguments& arguments,
                        const Context& context) {
  const Effect effect =
      partial_dependence(model, table, find_column(model.schema(), arguments.explaining.effect), 20,
                         arguments.scoring.weights, context);
  const std::size_t outputs = effect.output_names.size();
  if (arguments.json)
    return dump({{"name", effect.name},
                 {"output_names", effect.output_names},
                 {"points", effect.points},
                 {"values", rows_of(effect.values, outputs)}});
  TextRows rows = {effect.output_names};
  rows.front().insert(rows.front().begin(), effect.name);
  for (std::size_t point = 0; point < effect.points.size(); ++point) {
    rows.push_back({effect.points[point]});
    for (const double value : std::span(effect.values).subspan(point * outputs, outputs))
      rows.back().push_back(fmt::format("{:.5g}", value));
  }
  const std::string_view kind = model.task() == Task::regress
                                    ? "prediction"
                                    : (model.has_decisions() ? "decision value" : "probability");
  return fmt::format("The mean {} if every row had this value:\n{}", kind, listing(rows, 1));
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
  if (choices.row && *choices.row >= table.rows()) {
    throw ParameterError(fmt::format("--row is {}, but {} has the rows 0 to {}", *choices.row,
                                     table.title(), table.rows() - 1));
  }
  if (choices.row) table = table.take({&*choices.row, 1});
  if (model.schema().features.empty() && table.width() > model.schema().width)
    table = table.without(arguments.keep);
  if (choices.counterfactual) {
    console.print(counterfactual_text(model, table, arguments, console.context("Searching")),
                  output);
    return;
  }
  std::optional<Table> background;
  if (!choices.background.empty())
    background = read_table(choices.background, reading, console.context());
  const Explanation explanation =
      explain(model, table,
              {background ? &*background : nullptr,
               choices.pairwise ? Decisions::pairwise : Decisions::per_class},
              console.context("Explaining"));

  Context warned = console.context();
  warned.on_warning = nullptr;
  if (arguments.json || choices.row) {
    console.print(arguments.json
                      ? as_json(model, table, explanation, warned)
                      : one_row_text(model, table, explanation, choices.pairwise, warned),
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
