// A user's grid, and all that a search refuses before it fits anything.

#include "select/grid.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "core/pick.hpp"
#include "data/spelling.hpp"
#include "model/training_checks.hpp"
#include "model/wild_targets.hpp"
#include "select/ladders.hpp"

namespace hingewood {
namespace {

constexpr std::size_t most_points = 10'000;

void check_axes(const TuneOptions& options) {
  std::size_t points = 1;
  for (const GridAxis& axis : options.grid) {
    const std::string name = quote(axis.name);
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

void refuse_idle_axis(const GridAxis& axis, std::span<const Params> candidates, Task task) {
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

GridAxis parse_grid_axis(std::string_view text) {
  const auto refuse = [&] {
    fail<ParameterError>("the grid is {}; give a name and its values, as in C=1,10,100",
                         quote(text));
  };
  const std::size_t mark = text.find('=');
  if (mark == 0 || mark == std::string_view::npos) refuse();
  GridAxis axis = {std::string(text.substr(0, mark)), {}};
  std::ranges::replace(axis.name, '-', '_');
  for (std::size_t begin = mark + 1; begin <= text.size();) {
    const std::size_t end = std::min(text.find(',', begin), text.size());
    if (end == begin) refuse();
    axis.values.emplace_back(std::string(text.substr(begin, end - begin)));
    begin = end + 1;
  }
  return axis;
}

std::vector<Params> grid_candidates(const Params& params, std::span<const GridAxis> grid) {
  std::vector<Params> candidates = {params};
  for (const GridAxis& axis : grid) {
    std::vector<Params> longer;
    for (const Params& candidate : candidates) {
      for (const ParamValue& value : axis.values)
        set_param(longer.emplace_back(candidate), axis.name, value);
    }
    candidates = std::move(longer);
  }
  return candidates;
}

bool gives_probabilities(const Params& params) {
  if (const auto* svm = std::get_if<SvmParams>(&params)) return svm->probability;
  const auto* linear = std::get_if<LinearParams>(&params);
  return linear == nullptr || linear->probability || linear->loss == Loss::log;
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

Metric default_metric(const Examples& examples, std::span<const Split> folds) {
  // One wild target would decide a squared error by itself.
  if (examples.task == Task::regress)
    return wild_targets(examples).empty() ? Metric::rmse : Metric::mae;
  if (examples.classes.labels.size() != 2) return Metric::accuracy;
  const auto has_both = [&](const Split& fold) {
    const auto [low, high] = std::ranges::minmax(pick(examples.classes.codes, fold.held_out));
    return low < high;
  };
  return 2 * std::ranges::count_if(folds, has_both) >= std::ssize(folds) ? Metric::auroc
                                                                         : Metric::accuracy;
}

void check_time_limit(double seconds) {
  if (std::isnan(seconds) || seconds <= 0)
    fail<ParameterError>("time_limit is {}; it must be a number of seconds above 0", seconds);
}

void check_tuning(const Params& params, Task task, const TuneOptions& options) {
  check_metric(options.metric, task);
  check_time_limit(options.time_limit);
  check_axes(options);
  const std::vector<Params> candidates = grid_candidates(params, options.grid);
  for (const GridAxis& axis : options.grid) refuse_idle_axis(axis, candidates, task);
  for (const Params& candidate : candidates) {
    check_params(candidate, task, nullptr);
    if (options.metric == Metric::log_loss && !gives_probabilities(candidate))
      fail<ParameterError>("the metric log_loss needs probabilities; set probability to true");
  }
  if (options.grid.empty() && tunable_names(params, task, options.fixed).empty()) {
    fail<ParameterError>(
        "nothing is left to tune, since each parameter that the search moves was given or does "
        "not apply; leave one out, or give a grid");
  }
}

}  // namespace hingewood
