#include "arguments.hpp"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <charconv>
#include <filesystem>
#include <limits>

#include "flag_names.hpp"
#include "hingewood/detail/text_layout.hpp"
#include "hingewood/version.hpp"
#include "unchecked_flags.hpp"

namespace hingewood::cli {
namespace {

constexpr std::string_view command_names =
    "train, predict, evaluate, cv, compare, explain, report, export, show or inspect";

/// CLI11 would read "010" as octal and wrap "-1" round.
template <class Number>
Number number_for(std::string_view flag, const std::string& text, Number least,
                  std::string_view allowed) {
  Number number{};
  const char* end = text.data() + text.size();
  const auto [stop, status] = std::from_chars(text.data(), end, number);
  if (status != std::errc() || stop != end || number < least) {
    throw ParameterError(fmt::format("{} is '{}'; it must be {}", flag, text, allowed));
  }
  return number;
}

CLI::Option* add_value(CLI::App& command, const std::string& flag, const std::string& placeholder,
                       const std::string& help,
                       const std::function<void(const std::string&)>& set) {
  return command.add_option_function<std::string>(flag, set, help)->type_name(placeholder);
}

CLI::Option* add_text(CLI::App& command, const std::string& flag, const std::string& placeholder,
                      const std::string& help, std::string& target) {
  return add_value(command, flag, placeholder, help,
                   [&target](const std::string& text) { target = text; });
}

/// `target` is a `Number`, or an optional one.
template <class Number, class Target>
CLI::Option* add_whole(CLI::App& command, const std::string& flags, const std::string& help,
                       Target& target) {
  const std::string flag = flags.substr(0, flags.find(','));
  return add_value(command, flags, "N", help, [flag, &target](const std::string& text) {
    target = number_for<Number>(flag, text, 0, "a whole number from 0");
  });
}

double real_for(std::string_view flag, const std::string& text) {
  return number_for(flag, text, std::numeric_limits<double>::lowest(), "a number");
}

CLI::Option* add_real(CLI::App& command, const std::string& flag, const std::string& placeholder,
                      const std::string& help, std::optional<double>& target) {
  return add_value(command, flag, placeholder, help,
                   [flag, &target](const std::string& text) { target = real_for(flag, text); });
}

/// Its items come with commas, or by repeating the flag.
CLI::Option* add_list(CLI::App& command, const std::string& flag, const std::string& placeholder,
                      const std::string& help, const std::function<void(const std::string&)>& add) {
  const auto add_all = [add](const std::vector<std::string>& items) {
    std::ranges::for_each(items, add);
  };
  return command.add_option_function<std::vector<std::string>>(flag, add_all, help)
      ->type_name(placeholder)
      ->delimiter(',')
      ->allow_extra_args(false);
}

void add_costs(CLI::App& command, const std::string& help, LabelWeights& costs) {
  add_value(command, "--costs", "LABEL=COST,...", help,
            [&costs](const std::string& text) { costs = parse_costs(text); });
}

void add_threshold(CLI::App& command, std::optional<double>& threshold) {
  add_real(command, "--threshold", "NUMBER",
           "Predict the positive class from this probability, or without any this decision value",
           threshold);
}

void add_columns(CLI::App& command, const std::string& flag, const std::string& help,
                 std::vector<std::string>& names) {
  command.add_option(flag, names, help + "; repeat it, or list several with commas")
      ->type_name("COLUMN")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void add_reading(CLI::App& command, Arguments& arguments) {
  const std::string group = "Reading the data; each is detected unless it is given";
  for (const ReadSetting& setting : read_settings()) {
    const std::string name(setting.name);
    const auto set = [&arguments, name](const std::string& text) {
      ReadOptions trial;
      set_read_option(trial, name, text);
      arguments.reading.emplace_back(name, text);
    };
    const std::string help =
        std::string(setting.help) + (setting.repeats ? "; it may be repeated" : "");
    add_value(command, flag_name(name), "VALUE", help, set)
        ->group(group)
        ->trigger_on_parse(setting.repeats);
  }
  const auto set_limit = [&arguments](const std::string& text) {
    const std::size_t mark = std::min(text.find('='), text.size());
    const std::string value = text.substr(std::min(mark + 1, text.size()));
    arguments.limits.set(
        text.substr(0, mark),
        number_for<std::size_t>("--limit " + text.substr(0, mark), value, 1,
                                "a whole number from 1, as in --limit classes=20000"));
  };
  add_value(command, "--limit", "NAME=N",
            "line_length, columns, categories, classes, decompressed_size or skipped_text",
            set_limit)
      ->group(group)
      ->trigger_on_parse();
}

CLI::App& add_command(CLI::App& app, const std::string& name, Command which,
                      const std::string& summary, const std::string& example,
                      Arguments& arguments) {
  CLI::App& command = *app.add_subcommand(name, summary);
  command.footer("Example:\n  hingewood " + name + " " + example);
  command.callback([&arguments, which] { arguments.command = which; });
  if (which != Command::train && which != Command::inspect && which != Command::cv &&
      which != Command::compare) {
    add_text(command, "MODEL", "", "A file that train or LIBSVM wrote", arguments.model_file)
        ->required();
  }
  if (which == Command::export_) return command;
  if (which != Command::predict && which != Command::report)
    command.add_flag("--json", arguments.json, "Print one JSON object");
  if (which == Command::show) return command;

  add_text(command, "DATA", "", "CSV, LIBSVM or IDX, plain or compressed; - is standard input",
           arguments.data)
      ->required();
  if (which != Command::predict) {
    const auto add_target = [&arguments, name, which](const std::string& column) {
      if (!arguments.target.empty() && which != Command::train)
        throw ParameterError(fmt::format("{} takes one --target; run it for each", name));
      (arguments.target.empty() ? arguments.target
                                : arguments.training.more_targets.emplace_back()) = column;
    };
    add_value(command, "--target", "COLUMN",
              which == Command::train
                  ? "The column of labels or values; a tree or forest takes several"
                  : "The CSV column that holds the labels or values",
              add_target)
        ->trigger_on_parse();
    add_text(command, "--labels", "FILE", "The labels of IDX images", arguments.labels);
  }
  add_value(command, "--threads", "N", "Default: all usable cores", [&](const std::string& text) {
    arguments.threads = number_for("--threads", text, 0, "1 or more, or 0 for all usable cores");
  });
  command.add_flag("-q,--quiet", arguments.quiet,
                   which == Command::train || which == Command::report
                       ? "No progress bar and no summary"
                       : "No progress bar");
  add_reading(command, arguments);
  return command;
}

/// The help of a parameter for each model that has it, merged where they agree.
struct FlagHelp {
  std::string name;
  std::vector<std::string> models = {};
  std::vector<std::string> texts = {};
  bool is_switch = false;  ///< It means true without a value.

  [[nodiscard]] std::string text() const {
    if (std::ranges::count(texts, texts.front()) == std::ssize(texts)) return texts.front();
    std::string all;
    for (std::size_t index = 0; index < texts.size(); ++index) {
      const bool as_next = index + 1 < texts.size() && texts[index + 1] == texts[index];
      all += models[index] + (as_next ? ", " : ": " + texts[index] + "\n");
    }
    return all.substr(0, all.size() - 1);
  }
};

void add_parameters(CLI::App& command, UncheckedFlags& unchecked) {
  std::vector<FlagHelp> flags;
  for (const std::string& model : model_names()) {
    for (const ParamInfo& line : describe_params(default_params(model))) {
      auto flag = std::ranges::find(flags, line.name, &FlagHelp::name);
      if (flag == flags.end()) flag = flags.insert(flag, {line.name});
      flag->is_switch = line.allowed.starts_with("true or false");
      flag->models.push_back(model);
      flag->texts.push_back(
          fmt::format("{}\n{} [{}]", line.help, line.allowed, to_text(line.value)));
    }
  }
  for (const FlagHelp& flag : flags) {
    if (command.get_option_no_throw(flag_name(flag.name)) != nullptr) continue;
    CLI::Option* option = add_value(
        command, flag_name(flag.name), "VALUE", flag.text(),
        [&unchecked, name = flag.name](const std::string& text) { unchecked.params[name] = text; });
    option->group("Parameters of --model " + render::join(flag.models));
    if (flag.is_switch) option->expected(0, 1)->default_str("true");
  }
}

void add_column_choices(CLI::App& command, Arguments& arguments) {
  add_columns(command, "--drop", "Leave a column out", arguments.training.drop);
  add_columns(command, "--categorical", "Take numbers as categories",
              arguments.training.categorical);
  add_columns(command, "--use", "Learn from a column that looks like an identifier or free text",
              arguments.training.use);
}

void add_inspect(CLI::App& app, Arguments& arguments, UncheckedFlags& unchecked) {
  CLI::App& command = add_command(app, "inspect", Command::inspect,
                                  "List the columns, and what each tells of the target",
                                  "penguins.csv --target species", arguments);
  add_text(command, "--task", "TASK", "classify, regress, or auto to infer it [auto]",
           unchecked.task);
  add_column_choices(command, arguments);
  CLI::Option* against = add_text(command, "--against", "MODEL",
                                  "List the columns that have moved since this model's training",
                                  arguments.model_file);
  for (const char* flag : {"--target", "--labels", "--task", "--drop", "--categorical", "--use"})
    against->excludes(flag);
}

/// What all the commands that fit models share.
void add_learning(CLI::App& command, Arguments& arguments, UncheckedFlags& unchecked) {
  add_text(command, "--task", "TASK", "classify, regress, outliers, or auto to infer it [auto]",
           unchecked.task);
  add_text(command, "--weight", "COLUMN", "The column of row weights", arguments.training.weight);
  add_text(command, "--positive", "LABEL",
           "The class that precision, recall and F1 speak of [1, yes, true, or else the rarer]",
           arguments.training.positive);
  add_column_choices(command, arguments);
  add_columns(command, "--text", "Take a column as words; one of sentences is so by default",
              arguments.training.text);
  add_value(command, "--target-transform", "NAME",
            "log fits the logarithm, and predicts in the target's unit [none]",
            [&](const std::string& text) {
              arguments.training.target_transform = parse_target_transform(text);
            });
  add_whole<std::int64_t>(command, "--seed,--random-state",
                          "Seeds the folds and the held-out rows, and sets random_state [0]",
                          arguments.seed);
  add_value(command, "--folds", "N", "Folds of cross-validation [5]", [&](const std::string& text) {
    arguments.tuning.folds.count = number_for<std::size_t>("--folds", text, 2, "2 or more");
    arguments.has_fold_count = true;
  });
  add_text(command, "--group", "COLUMN", "Keep rows with the same value here in one fold",
           arguments.training.group);
  add_text(command, "--time", "COLUMN",
           "Only score rows that are later here than those learnt from", arguments.training.time);
}

void add_rule(CLI::App& command, RuleOptions& rule) {
  add_costs(command, "The cost of getting one row of each class wrong, as in yes=5,no=1",
            rule.costs);
  add_real(command, "--min-recall", "SHARE",
           "Choose the threshold that finds this share of the positive class", rule.min_recall);
  add_real(command, "--min-precision", "SHARE",
           "Choose the threshold at which this share of the positive calls is right",
           rule.min_precision);
}

/// What the commands that score a model share.
void add_truth(CLI::App& command, Arguments& arguments) {
  add_value(command, "--weight", "COLUMN",
            "The column of row weights, or '' for none [as in training]",
            [&](const std::string& text) { arguments.scoring.weights.column = text; });
  add_text(command, "--positive", "LABEL",
           "The class that precision, recall and F1 speak of, or the outliers' label [the model's]",
           arguments.scoring.positive);
}

void add_model(CLI::App& command, Arguments& arguments, UncheckedFlags& unchecked) {
  add_text(command, "--model", "NAME", "svm for a kernel SVM, linear, tree or forest [svm]",
           arguments.model);
  add_parameters(command, unchecked);
}

void add_scoring(CLI::App& command, Arguments& arguments, UncheckedFlags& unchecked) {
  add_value(command, "--holdout", "FRACTION", "Keep this share of the rows back, and score on it",
            [&](const std::string& text) {
              arguments.holdout = number_for("--holdout", text, 0.0, "above 0 and below 1");
            });
  add_value(
      command, "--metric", "NAME",
      "What to tune by, such as f1 or mae [auroc for two classes, accuracy for more, or rmse]",
      [&](const std::string& text) {
        arguments.tuning.metric = parse_metric(text);
        unchecked.search_flag = "--metric";
      });
}

void add_train(CLI::App& app, Arguments& arguments, UncheckedFlags& unchecked) {
  CLI::App& command = add_command(app, "train", Command::train, "Fit a model and save it",
                                  "penguins.csv --target species --C 10 -o penguins.hw", arguments);
  add_text(command, "-o,--output", "FILE", "Where to save the model", arguments.output);
  add_learning(command, arguments, unchecked);
  add_scoring(command, arguments, unchecked);
  add_rule(command, arguments.training.rule);
  add_threshold(command, arguments.training.rule.threshold);
  command.add_flag("--tune", arguments.tune,
                   "Search for the best parameters; --time-limit then bounds the search");
  add_value(
      command, "--grid", "NAME=VALUES", "Tune over these, as in C=1,10; it may be repeated",
      [&](const std::string& text) { arguments.tuning.grid.push_back(parse_grid_axis(text)); })
      ->trigger_on_parse();
  add_text(command, "--warm-start", "MODEL", "Begin from an earlier model of the same kind",
           arguments.warm_start);
  add_text(
      command, "--like", "MODEL",
      "Take an earlier model's columns, reading, parameters and rule, unless a flag gives them",
      arguments.like);
  add_model(command, arguments, unchecked);
}

void add_cv(CLI::App& app, Arguments& arguments, UncheckedFlags& unchecked) {
  CLI::App& command = add_command(app, "cv", Command::cv, "Score parameters by cross-validation",
                                  "penguins.csv --target species --C 10", arguments);
  add_learning(command, arguments, unchecked);
  add_model(command, arguments, unchecked);
}

void add_compare(CLI::App& app, Arguments& arguments, UncheckedFlags& unchecked) {
  CLI::App& command =
      add_command(app, "compare", Command::compare, "Tune each kind of model, and keep the best",
                  "penguins.csv --target species -o best.hw", arguments);
  add_text(command, "-o,--output", "FILE", "Where to save the best model", arguments.output);
  add_text(command, "--report", "FILE", "Also write an HTML report", arguments.reporting.page);
  add_learning(command, arguments, unchecked);
  add_scoring(command, arguments, unchecked);
  add_rule(command, arguments.training.rule);
  command
      .add_flag("--conformal", arguments.conformal,
                "Let the saved model give intervals or prediction sets")
      ->needs("--output");
  command.add_flag("--blend", arguments.blend,
                   "Add a weighted mean of the models and of extra trees");
  add_value(command, "--time-limit", "SECONDS", "Shared among the searches",
            [&](const std::string& text) { unchecked.params["time_limit"] = text; });
}

void add_predict(CLI::App& app, Arguments& arguments) {
  CLI::App& command = add_command(app, "predict", Command::predict, "Predict each row, as CSV",
                                  "penguins.hw new.csv --keep island -o predicted.csv", arguments);
  add_text(command, "-o,--output", "FILE", "Default: standard output", arguments.output);
  command.add_flag("--proba", arguments.proba, "Add the probability of each class");
  command.add_flag("--decision", arguments.decision, "Add the decision values");
  add_columns(command, "--keep", "Copy a column to the output", arguments.keep);
  add_threshold(command, arguments.threshold);
  add_real(command, "--interval", "COVERAGE",
           "Add the interval, or the set of labels, that holds the truth this often, as in 0.9",
           arguments.scoring.coverage);
  add_list(command, "--quantiles", "LEVELS", "Add these quantiles of the target, as in 0.05,0.95",
           [&](const std::string& text) {
             arguments.quantiles.push_back(real_for("--quantiles", text));
           });
}

void add_evaluate(CLI::App& app, Arguments& arguments) {
  CLI::App& command =
      add_command(app, "evaluate", Command::evaluate, "Score a model on labelled rows",
                  "penguins.hw test.csv", arguments);
  add_truth(command, arguments);
  add_threshold(command, arguments.threshold);
  add_costs(command, "Score by these costs; they change no prediction [the model's]",
            arguments.scoring.costs);
  add_real(command, "--interval", "COVERAGE",
           "Also score the intervals or sets of this coverage, as in 0.9",
           arguments.scoring.coverage);
  add_text(command, "--by", "COLUMN", "Also score the rows of each value in this column",
           arguments.scoring.by);
  add_value(command, "--worst", "N",
            "List the N rows with the largest loss, or the strongest anomalies",
            [&](const std::string& text) {
              arguments.scoring.worst =
                  number_for<std::size_t>("--worst", text, 1, "a whole number from 1");
            });
  add_columns(command, "--keep", "Show a column for the worst rows", arguments.scoring.keep);
}

void add_explain(CLI::App& app, Arguments& arguments) {
  CLI::App& command =
      add_command(app, "explain", Command::explain, "Say why a model decides as it does",
                  "penguins.hw new.csv --row 0", arguments);
  ExplainChoices& choices = arguments.explaining;
  add_text(command, "-o,--output", "FILE", "Default: standard output", arguments.output);
  CLI::Option* row = add_list(
      command, "--row", "N,...", "These rows in words, counted from 0. Default: all, as CSV",
      [&](const std::string& text) {
        choices.rows.push_back(number_for<std::size_t>("--row", text, 0, "a whole number from 0"));
      });
  CLI::Option* background = add_text(command, "--background", "DATA",
                                     "Rows for an SVM to compare with", choices.background);
  CLI::Option* pairwise =
      command.add_flag("--pairwise", choices.pairwise, "Explain a kernel SVM's pairs of classes");
  CLI::Option* importance = command.add_flag("--importance", choices.importance,
                                             "Score the model with each column shuffled");
  importance->excludes(row, background, pairwise);
  CLI::Option* effect = add_text(command, "--effect", "COLUMN",
                                 "The mean output at each of a column's values", choices.effect)
                            ->excludes(row, background, pairwise, importance);
  CLI::Option* what_if = command.add_flag("--counterfactual", choices.counterfactual,
                                          "The least change to --row that gives another label");
  what_if->needs(row)->excludes(background, pairwise);
  add_text(command, "--to", "LABEL", "The label for --counterfactual to reach [any other]",
           choices.what_if.to)
      ->needs(what_if);
  add_columns(command, "--fixed", "A column that --counterfactual must not change",
              choices.what_if.fixed);
  command.get_option("--fixed")->needs(what_if);
  add_columns(command, "--keep", "Copy a column to the output", arguments.keep);
  command.get_option("--keep")->excludes(importance, effect);
  add_value(command, "--metric", "NAME", "What --importance scores by [auroc or r2]",
            [&](const std::string& text) { choices.metric = parse_metric(text); });
  add_truth(command, arguments);
  for (const char* flag : {"--target", "--labels", "--metric", "--positive"})
    command.get_option(flag)->needs(importance);
}

void add_report(CLI::App& app, Arguments& arguments) {
  CLI::App& command =
      add_command(app, "report", Command::report, "Score and picture a model, as one HTML file",
                  "penguins.hw test.csv -o report.html", arguments);
  ReportChoices& choices = arguments.reporting;
  add_text(command, "-o,--output", "FILE", "Where to save the page", arguments.output);
  add_text(command, "--figures", "FOLDER", "Save each figure there as an SVG file",
           choices.figures);
  add_truth(command, arguments);
  add_columns(command, "--columns", "The two columns of the boundary", choices.columns);
  add_whole<std::size_t>(command, "--row", "The row of the waterfall, counted from 0 [0]",
                         choices.row);
  add_whole<std::int64_t>(command, "--seed", "Seeds the samples of large data [0]", arguments.seed);
}

void add_export(CLI::App& app, Arguments& arguments) {
  CLI::App& command =
      add_command(app, "export", Command::export_, "Write a model that runs without Hingewood",
                  "penguins.hw --format c -o penguins.h", arguments);
  add_value(command, "--format", "FORMAT", "json, dot, sql, c or libsvm",
            [&](const std::string& text) { arguments.format = parse_export_format(text); })
      ->required();
  add_text(command, "-o,--output", "FILE", "Default: standard output", arguments.output);
  add_value(command, "--name", "NAME", "What the identifiers of a C header start with [model]",
            [&](const std::string& text) { arguments.exporting.name = text; });
  add_whole<std::size_t>(command, "--tree", "Only this tree of a forest, counted from 0",
                         arguments.exporting.tree);
  command.add_flag("--proba", arguments.exporting.proba,
                   "For sql: each class's probability, in place of the label");
}

/// Runs before any other complaint, since an unknown flag's value would be taken for a file.
void refuse_extras(const CLI::App& app) {
  const auto chosen = app.get_subcommands();
  for (const std::string& word : app.remaining(true)) {
    if (word == "--") continue;
    if (chosen.empty() || !app.remaining().empty()) {
      throw ParameterError(
          fmt::format("'{}' is not a command; start with {}", word, command_names));
    }
    throw ParameterError(fmt::format("{0} does not take '{1}'; see hingewood {0} --help",
                                     chosen.front()->get_name(), word));
  }
}

/// The words in the order that CLI11 wants. A switch would take a file after it for its value.
std::vector<std::string> words_to_parse(const CLI::App& train, int count,
                                        const char* const* words) {
  std::vector<std::string> reversed;
  for (int place = count - 1; place > 0; --place) {
    std::string word = words[place];
    const CLI::Option* option = word.starts_with("--") ? train.get_option_no_throw(word) : nullptr;
    if (option != nullptr && option->get_default_str() == "true" && !reversed.empty()) {
      const std::string& next = reversed.back();
      std::error_code absent;
      if (next == "-" ||
          (next != "true" && next != "false" && std::filesystem::exists(next, absent)))
        word += "=true";
    }
    reversed.push_back(std::move(word));
  }
  return reversed;
}

}  // namespace

Arguments parse_arguments(int count, const char* const* words) {
  Arguments arguments;
  UncheckedFlags unchecked;
  CLI::App app("Support vector machines, trees and forests, from a file to predictions",
               "hingewood");
  app.allow_extras();
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", fmt::format("hingewood {} ({})", version(), simd_target()));
  add_inspect(app, arguments, unchecked);
  add_train(app, arguments, unchecked);
  add_predict(app, arguments);
  add_explain(app, arguments);
  add_report(app, arguments);
  add_evaluate(app, arguments);
  add_cv(app, arguments, unchecked);
  add_compare(app, arguments, unchecked);
  add_command(app, "show", Command::show, "Describe a model", "penguins.hw", arguments);
  add_export(app, arguments);
  app.footer(
      "Example:\n  hingewood train penguins.csv --target species -o penguins.hw\n"
      "  hingewood predict penguins.hw new.csv");

  try {
    app.parse(words_to_parse(*app.get_subcommand("train"), count, words));
  } catch (const CLI::CallForVersion& request) {
    arguments.text = std::string(request.what()) + "\n";
    return arguments;
  } catch (const CLI::CallForHelp&) {
    arguments.text = app.help();
    return arguments;
  } catch (const CLI::ParseError& error) {
    refuse_extras(app);
    const auto chosen = app.get_subcommands();
    throw ParameterError(fmt::format("{}; see hingewood {}--help", error.what(),
                                     chosen.empty() ? "" : chosen.front()->get_name() + " "));
  }
  refuse_extras(app);
  if (arguments.command == Command::print) {
    throw ParameterError(fmt::format("give a command: {}; see hingewood --help", command_names));
  }
  check_flags(unchecked, arguments);
  return arguments;
}

}  // namespace hingewood::cli
