#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hingewood/cross_validation.hpp"

namespace hingewood {

/// The values to try for one parameter, as `set_param` takes them.
struct GridAxis {
  std::string name;
  std::vector<ParamValue> values;
};

/// Reads "C=1,10,100". Throws `ParameterError` if the name or a value is absent.
GridAxis parse_grid_axis(std::string_view text);

struct TuneOptions {
  /// Every combination is tried, and nothing else. If it is empty, the search finds its own ranges.
  std::vector<GridAxis> grid = {};
  std::vector<std::string> fixed = {};  ///< Parameters that keep the value that they were given.
  /// By default AUROC for two classes, accuracy for more, and RMSE; docs/tuning.md has exceptions.
  std::optional<Metric> metric = std::nullopt;
  FoldOptions folds = {};
  /// Whether a forest is scored out of bag, where it has bags and the rows have no groups or times.
  bool out_of_bag = true;
  /// Seconds after which the search keeps the best so far. The first point and the refit finish.
  double time_limit = std::numeric_limits<double>::infinity();
};

/// One point of a search.
struct Trial {
  std::vector<ParamValue> values;  ///< One for each of `Tuning::names`.
  std::string error = {};          ///< Why it failed. If it is empty, the rest is filled in.
  double score = 0;                ///< The mean over the folds.
  double spread = 0;               ///< The standard deviation over the folds.
  bool converged = true;
};

enum class Verdict : std::uint8_t {
  sound,
  overfits,      ///< It scores far better on its training rows than on others.
  underfits,     ///< It is weak even on its training rows.
  chance,        ///< It is within noise of the baseline.
  too_few_rows,  ///< It is within noise of the baseline, but so would a good model be.
};

/// The record of a search. It holds no times, so that a model's bytes can be reproduced.
struct Tuning {
  Metric metric = Metric::accuracy;
  std::size_t folds = 0;                ///< Zero if the scores are out of bag.
  std::vector<std::string> names = {};  ///< The parameters that were searched.
  std::vector<Trial> trials = {};       ///< In the order in which they were proposed.
  std::size_t best = 0;  ///< An index into `trials`. A tie goes to the simpler model.
  bool timed_out = false;
  double baseline = 0;        ///< As in `Score`.
  double training_score = 0;  ///< Of the refitted model, on its own rows.
  Verdict verdict = Verdict::sound;
  std::string advice = {};  ///< The verdict in plain words, and which way to move.
};

/// The enumerator's name.
std::string_view verdict_name(Verdict verdict);

/// A trial's values for people, such as "C 4, gamma 0.25".
std::string trial_text(const Tuning& tuning, const Trial& trial);

/// Throws `ParameterError` for a grid or a metric that does not suit the model or the task.
/// `Task::automatic` leaves out the checks that depend on the task.
void check_tuning(const Params& params, Task task, const TuneOptions& options);

/// Searches around `params`, and fits the best point on all the rows. It refuses as `check_tuning`
/// does before any fitting. A point that fails gets a warning; it throws only if all of them do.
/// Unless the metric scores labels, a model of two classes gets probabilities, and a threshold if
/// the most probable class would miss most rows of either. With `Examples::rule`, each point is
/// scored by the labels that the rule gives, and the default metric follows the rule.
Model tune(const Examples& examples, const Params& params = {}, const TuneOptions& options = {},
           const Context& context = {});

/// Null unless the model was tuned. It lives as long as any copy of the model.
const Tuning* tuning_of(const Model& model);

}  // namespace hingewood
