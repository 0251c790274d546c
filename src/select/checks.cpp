#include "select/checks.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "model/train/training_checks.hpp"
#include "model/traits.hpp"
#include "select/search_axes.hpp"
#include "text/messages.hpp"

namespace hingewood::select {
namespace {

constexpr std::size_t most_points = 10'000;

void check_axes(const TuneOptions& options) {
  std::size_t points = 1;
  for (const GridAxis& axis : options.grid) {
    const std::string name = text::quote(axis.name);
    if (axis.values.empty())
      fail<ParameterError>("the grid has no values for {}; give at least one", name);
    if (std::ranges::count(options.grid, axis.name, &GridAxis::name) > 1)
      fail<ParameterError>("the grid names {} twice; list all its values at once", name);
    if (std::ranges::count(options.fixed, axis.name) > 0)
      fail<ParameterError>("{} has both a value and a place in the grid; leave one out", name);
    points *= axis.values.size();
    if (points > most_points)
      fail<ParameterError>("the grid has over {} points; give fewer values", most_points);
  }
}

void refuse_unused_axis(const GridAxis& axis, std::span<const Params> candidates, Task task) {
  std::string setting;
  for (const Params& candidate : candidates) {
    const std::vector<UnusedParam> unused = unused_params(candidate, task);
    const auto found = std::ranges::find(unused, axis.name, &UnusedParam::name);
    if (found == unused.end()) return;
    setting = found->setting;
  }
  fail<ParameterError>("{} does not apply to {}; take it out of the grid", axis.name, setting);
}

}  // namespace

void check_examples(const Examples& examples, const FoldOptions& options) {
  if (examples.task != Task::classify && examples.task != Task::regress) {
    fail<ParameterError>("the task {} has no target to score by; use classify or regress",
                         task_name(examples.task));
  }
  if (!examples.more_targets.empty()) {
    fail<ParameterError>(
        "cross-validation and searches take one target; name one, or score several with a holdout");
  }
  const Table& features = examples.features;
  const bool classifies = examples.task == Task::classify;
  model::check_sizes(features, classifies ? examples.classes.codes.size() : examples.values.size(),
                     examples.weights);
  model::check_weights(features, examples.weights);
  if (classifies) model::check_classes(features, examples.classes, examples.weights, 2, {});
  if (!classifies) model::check_values(features, examples.values);
  if (options.count < 2) fail<ParameterError>("folds is {}; it must be 2 or more", options.count);
  if (!options.groups.empty() && options.groups.size() != features.rows()) {
    fail("there are {} groups for {} rows; give one for each row", options.groups.size(),
         features.rows());
  }
  check_times(options, features.rows());
}

void check_times(const FoldOptions& options, std::size_t rows) {
  if (options.times.empty()) return;
  if (!options.groups.empty())
    fail<ParameterError>("folds keep either groups or time order; leave `group` or `time` out");
  if (options.times.size() != rows ||
      !std::ranges::all_of(options.times, [](double time) { return std::isfinite(time); }))
    fail("there are {} times for {} rows; give a finite one for each row", options.times.size(),
         rows);
}

void check_costs(std::optional<Metric> metric, const Examples& examples) {
  if (metric == Metric::mean_cost && examples.rule.costs.empty())
    fail<ParameterError>("the metric mean_cost needs `costs`; give them, as in yes=5,no=1");
}

void check_metric(std::optional<Metric> metric, Task task) {
  if (task == Task::outliers)
    fail<ParameterError>("the task outliers has no target to tune by; use classify or regress");
  if (metric && task != Task::automatic && metric_task(*metric) != task) {
    fail<ParameterError>("the metric {} does not fit the task {}; use one such as {}",
                         metric_name(*metric), task_name(task),
                         task == Task::regress ? "rmse" : "accuracy");
  }
}

void check_time_limit(double seconds) {
  if (std::isnan(seconds) || seconds <= 0)
    fail<ParameterError>("time_limit is {}; it must be a number of seconds above 0", seconds);
}

}  // namespace hingewood::select

namespace hingewood {

using namespace select;

void check_tuning(const Params& params, Task task, const TuneOptions& options) {
  check_metric(options.metric, task);
  check_time_limit(options.time_limit);
  check_axes(options);
  const std::vector<Params> candidates = grid_candidates(params, options.grid);
  for (const GridAxis& axis : options.grid) refuse_unused_axis(axis, candidates, task);
  for (const Params& candidate : candidates) {
    model::check_params(candidate, task, nullptr);
    if (options.metric == Metric::log_loss && !model::traits_of(candidate, task).has_probabilities)
      fail<ParameterError>("the metric log_loss needs probabilities; set probability to true");
  }
  if (options.grid.empty() && tunable_names(params, task, options.fixed).empty()) {
    fail<ParameterError>(
        "nothing is left to tune, since each parameter that the search moves was given or does "
        "not apply; leave one out, or give a grid");
  }
}

}  // namespace hingewood
