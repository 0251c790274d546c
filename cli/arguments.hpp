#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hingewood/counterfactual.hpp"
#include "hingewood/export.hpp"
#include "hingewood/model.hpp"
#include "hingewood/tuning.hpp"

namespace hingewood::cli {

enum class Command : std::uint8_t {
  print,
  inspect,
  train,
  predict,
  evaluate,
  cv,
  compare,
  show,
  explain,
  report,
  export_
};

struct ExplainChoices {
  std::vector<std::size_t> rows;
  std::string background;
  bool pairwise = false;
  bool importance = false;
  std::optional<Metric> metric;
  std::string effect;
  bool counterfactual = false;
  CounterfactualOptions what_if;
};

struct ReportChoices {
  std::string page;  ///< Of `compare`, whose output is a model.
  std::string figures;
  std::vector<std::string> columns;
  std::size_t row = 0;
};

/// The command line. A member keeps its default unless the command has a flag for it.
struct Arguments {
  Command command = Command::print;
  std::string text;  ///< The help or version that `Command::print` prints.

  std::string data;
  std::string labels;
  std::string model_file;
  std::string output;
  std::string target;
  /// Each is a name and a value for `set_read_option`.
  std::vector<std::pair<std::string, std::string>> reading;
  Limits limits;

  Params params;
  std::string model;  ///< The kind, if a flag names it.
  std::map<std::string, std::string> given_params;
  TrainOptions training;
  ScoreOptions scoring;
  std::optional<double> holdout;
  std::optional<std::int64_t> seed;
  std::string warm_start;
  std::string like;

  bool tune = false;
  TuneOptions tuning;  ///< Also the folds of `cv`, and the choices of `compare`.
  bool has_fold_count = false;
  bool blend = false;
  bool conformal = false;  ///< Of `compare`, which takes no parameters.

  std::optional<double> threshold;  ///< In place of a saved model's.
  std::vector<double> quantiles;
  bool decision = false;
  bool proba = false;
  std::vector<std::string> keep;
  ExplainChoices explaining;
  ReportChoices reporting;
  ExportFormat format = ExportFormat::json;
  ExportOptions exporting;

  int threads = 0;
  bool quiet = false;
  bool json = false;
};

/// Throws `ParameterError` for bad usage.
Arguments parse_arguments(int count, const char* const* words);

/// With any `--threshold`. Of several targets, it is for the one that `--target` names.
inline Model load_model(const Arguments& arguments, const Context& context) {
  Model model = Model::load(arguments.model_file, context);
  if (!model.targets().empty() && !arguments.target.empty())
    model = model.for_target(arguments.target);
  return arguments.threshold ? model.with_threshold(*arguments.threshold) : model;
}

inline void read_weights_as_numbers(ReadOptions& reading, const Model& model,
                                    const Arguments& arguments) {
  const std::string name = arguments.scoring.weights.column.value_or(model.weight_column());
  if (!name.empty()) reading.numeric.push_back(name);
}

}  // namespace hingewood::cli
