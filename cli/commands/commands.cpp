#include "commands/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <optional>

#include "commands/paths.hpp"
#include "console.hpp"
#include "flag_names.hpp"
#include "hingewood/hingewood.hpp"
#include "prediction_csv.hpp"
#include "unchecked_flags.hpp"

namespace hingewood::cli {
namespace {

using render::ComparisonResult;
using render::TargetEvaluations;
using render::Training;

/// Adds the flags' choices to what the command needs.
ReadOptions with_flags(ReadOptions options, const Arguments& arguments) {
  options.labels = arguments.labels;
  for (const auto& [name, value] : arguments.reading) set_read_option(options, name, value);
  return options;
}

Table read_whole(const Arguments& arguments, Console& console, const Model* warm_start = nullptr) {
  TrainOptions options = arguments.training;
  options.warm_start = warm_start;
  const ReadOptions reading = with_flags(read_options(arguments.target, options), arguments);
  Table table = read_table(arguments.data, reading, console.context());
  // The reader passes over a name that the file lacks.
  for (const std::string& name : reading.numeric) static_cast<void>(table.position(name));
  return table;
}

void refuse_unused_flags(const Arguments& arguments, Task task) {
  for (const UnusedParam& unused : unused_params(arguments.params, task)) {
    if (!arguments.given_params.contains(unused.name)) continue;
    throw ParameterError(fmt::format("{} does not apply to {}; leave it out",
                                     flag_name(unused.name), unused.setting));
  }
}

std::vector<std::size_t> held_out_rows(const Table& table, const TrainOptions& options,
                                       const Arguments& arguments, Console& console) {
  if (to_text(get_param(arguments.params, "kernel")) == "precomputed") {
    throw ParameterError(
        "--holdout does not apply to the precomputed kernel; evaluate on a file of its own");
  }
  // Training says all that there is to say of the rows.
  Examples examples =
      examples_of(table, arguments.target, arguments.params, options, console.context().quiet());
  examples.more_targets.clear();  // The rows are spread evenly by the first.
  return hold_out(examples, arguments.holdout.value(),
                  folds_for(table, arguments.training, arguments.tuning.folds))
      .held_out;
}

Model train_or_tune(const Table& table, const TrainOptions& options, const Arguments& arguments,
                    Console& console) {
  const Params& params = arguments.params;
  const Examples examples =
      examples_of(table, arguments.target, params, options, console.context());
  TuneOptions tuning = arguments.tuning;
  tuning.folds = folds_for(table, arguments.training, arguments.tuning.folds);
  return arguments.tune ? tune(examples, params, tuning, console.context("Tuning"))
                        : train(examples, params, tuning.folds, options.warm_start,
                                console.context("Training"));
}

/// Where results go, so that they stay out of a model on standard output.
const char* results_path(const Arguments& arguments) {
  const auto is_standard = [](const std::string& path) {
    return path == "-" || path == "/dev/stdout";
  };
  return is_standard(arguments.output) || is_standard(arguments.reporting.page) ? "/dev/stderr"
                                                                                : "-";
}

TargetEvaluations evaluate_each(const Model& model, const Table& table, const ScoreOptions& options,
                                Console& console) {
  TargetEvaluations each;
  for (const TargetInfo& target : model.targets()) {
    each.emplace_back(target.name, evaluate(model.for_target(target.name), table, target.name,
                                            options, console.context("Scoring")));
  }
  return each;
}

Training fit(const Arguments& arguments, Console& console) {
  TrainOptions options = arguments.training;
  std::optional<Model> earlier;
  if (!arguments.warm_start.empty()) {
    options.warm_start = &earlier.emplace(Model::load(arguments.warm_start, console.context()));
  }
  const Table table = read_whole(arguments, console, options.warm_start);
  options.task = choose_task(table, arguments.target, options);
  refuse_unused_flags(arguments, options.task);
  options = choose_columns(table, arguments.target, arguments.params, options, console.context());
  if (arguments.holdout) options.held_out = held_out_rows(table, options, arguments, console);

  const auto start = std::chrono::steady_clock::now();
  Training training = {
      .model = train_or_tune(table, options, arguments, console),
      .seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
      .task_inferred = arguments.training.task == Task::automatic,
      .saved_to = arguments.output};
  if (options.like)
    training.differences = differences(*options.like, training.model, table, console.context());
  if (arguments.holdout && !options.more_targets.empty()) {
    training.holdouts = evaluate_each(training.model, table.take(options.held_out), {}, console);
  } else if (arguments.holdout) {
    ScoreOptions scoring;
    if (const double most = training.model.most_coverage(); most > 0)
      scoring.coverage = std::min(0.9, most);
    training.holdout = evaluate(training.model, table.take(options.held_out), arguments.target,
                                scoring, console.context("Scoring"));
  }
  return training;
}

void run_train(Arguments arguments, Console& console) {
  if (!arguments.like.empty())
    take_after(Model::load(arguments.like, console.context()), arguments, console.context());
  if (arguments.output.empty() && !arguments.holdout) {
    throw ParameterError(
        "the model would be lost; give -o MODEL.hw, or --holdout to only score it");
  }
  refuse_unused_flags(arguments, arguments.training.task);  // Before a long read, where possible.
  if (arguments.tune) check_tuning(arguments.params, arguments.training.task, arguments.tuning);
  const Training training = fit(arguments, console);
  if (!arguments.output.empty()) training.model.save(arguments.output, console.context());
  if (arguments.quiet && !arguments.json && !arguments.holdout) return;
  console.print(rendered(training, arguments), results_path(arguments));
}

void run_cv(const Arguments& arguments, Console& console) {
  refuse_unused_flags(arguments, arguments.training.task);
  const Table table = read_whole(arguments, console);
  const Examples examples =
      examples_of(table, arguments.target, arguments.params, arguments.training, console.context());
  refuse_unused_flags(arguments, examples.task);
  const CrossValidation validation = cross_validate(
      examples, arguments.params, folds_for(table, arguments.training, arguments.tuning.folds),
      console.context("Validating"));
  console.print(rendered(validation, arguments));
}

void run_compare(const Arguments& arguments, Console& console) {
  const Table table = read_whole(arguments, console);
  const Examples examples =
      examples_of(table, arguments.target, SvmParams(), arguments.training, console.context());
  CompareOptions options = {.metric = arguments.tuning.metric,
                            .folds = folds_for(table, arguments.training, arguments.tuning.folds),
                            .time_limit = arguments.tuning.time_limit,
                            .conformal = arguments.conformal,
                            .blend = arguments.blend};
  if (arguments.holdout) options.holdout = *arguments.holdout;
  const ComparisonResult result = {
      .comparison = compare(examples, options, console.context("Comparing")),
      .task_inferred = arguments.training.task == Task::automatic,
      .saved_to = arguments.output};
  if (!arguments.output.empty()) {
    refit_winner(examples, result.comparison, console.context("Training"))
        .save(arguments.output, console.context());
  }
  if (!arguments.reporting.page.empty()) {
    report(examples, result.comparison, console.context("Reporting"))
        .save(arguments.reporting.page, console.context());
  }
  console.print(rendered(result, arguments), results_path(arguments));
}

void run_drift(const Arguments& arguments, Console& console) {
  const Model model = Model::load(arguments.model_file, console.context());
  const ReadOptions reading = with_flags({.trained = model.read_options().trained}, arguments);
  const Table table = read_table(arguments.data, reading, console.context());
  console.print(rendered(drift(model, table, console.context()), arguments));
}

void run_inspect(const Arguments& arguments, Console& console) {
  if (!arguments.model_file.empty()) return run_drift(arguments, console);
  const TrainOptions& options = arguments.training;
  const InspectOptions choices = {options.task, options.drop, options.categorical, options.use};
  const Table table = read_whole(arguments, console);
  console.print(rendered(inspect(table, arguments.target, choices, console.context()), arguments));
}

void run_predict(const Arguments& arguments, Console& console) {
  const Model model = load_model(arguments, console.context());
  const DataFile file = {arguments.data, with_flags({.verbatim = arguments.keep}, arguments)};
  const Extras extras = {.decisions = arguments.decision ? Decisions::per_class : Decisions::none,
                         .probabilities = arguments.proba,
                         .coverage = arguments.scoring.coverage,
                         .quantiles = arguments.quantiles};
  OutputFile out(arguments.output.empty() ? "-" : arguments.output, console.context());
  PredictionCsv csv(out, model, arguments.quantiles);
  const auto write = [&](const Table& rows, const Predictions& predictions) {
    if (out.is_terminal()) console.erase_bar();
    csv.write(rows.source().verbatim, predictions);
  };
  predict_file(model, file, extras, write, console.context("Predicting"));
  out.commit();
}

void run_evaluate(const Arguments& arguments, Console& console) {
  const Model model = load_model(arguments, console.context());
  if (!model.targets().empty()) {
    ReadOptions reading = with_flags(model.read_options(), arguments);
    read_weights_as_numbers(reading, model, arguments);
    const Table table = read_table(arguments.data, reading, console.context());
    console.print(rendered(evaluate_each(model, table, arguments.scoring, console), arguments));
    return;
  }
  const DataFile file = {arguments.data, with_flags({}, arguments)};
  console.print(rendered(
      evaluate_file(model, file, arguments.target, arguments.scoring, console.context("Scoring")),
      arguments));
}

void run_export(const Arguments& arguments, Console& console) {
  const Model model = Model::load(arguments.model_file, console.context());
  console.print(export_model(model, arguments.format, arguments.exporting, console.context()),
                arguments.output.empty() ? "-" : arguments.output.c_str());
}

}  // namespace

void run(const Arguments& arguments) {
  Console console(arguments.threads, arguments.quiet, arguments.limits);
  check_paths(arguments);
  switch (arguments.command) {
    case Command::print:
      return console.print(arguments.text);
    case Command::inspect:
      return run_inspect(arguments, console);
    case Command::train:
      return run_train(arguments, console);
    case Command::predict:
      return run_predict(arguments, console);
    case Command::evaluate:
      return run_evaluate(arguments, console);
    case Command::cv:
      return run_cv(arguments, console);
    case Command::compare:
      return run_compare(arguments, console);
    case Command::explain:
      return run_explain(arguments, with_flags({}, arguments), console);
    case Command::report:
      return run_report(arguments, with_flags({}, arguments), console);
    case Command::export_:
      return run_export(arguments, console);
    case Command::show:
      return console.print(
          rendered(Model::load(arguments.model_file, console.context()), arguments));
  }
}

}  // namespace hingewood::cli
