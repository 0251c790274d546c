#include "unchecked_flags.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "flag_names.hpp"

namespace hingewood::cli {
namespace {

void resolve_params(const UncheckedFlags& unchecked, Arguments& arguments) {
  arguments.params = default_params(unchecked.model);
  set_param(arguments.params, "random_state", arguments.seed);
  const std::vector<ParamInfo> known = describe_params(arguments.params);
  for (const auto& [name, text] : unchecked.params) {
    if (std::ranges::count(known, name, &ParamInfo::name) == 0) {
      throw ParameterError(fmt::format("{} does not apply to --model {}; leave it out",
                                       flag_name(name), unchecked.model));
    }
    set_param(arguments.params, name, text);
    arguments.given_params.push_back(name);
  }
}

/// In a search the limit is on the whole, for any model, and not on each fit.
void move_time_limit(UncheckedFlags& unchecked, Arguments& arguments) {
  const auto flag = unchecked.params.extract("time_limit");
  if (flag.empty()) return;
  Params reader = SvmParams();
  set_param(reader, "time_limit", flag.mapped());
  arguments.tuning.time_limit = std::get<SvmParams>(reader).time_limit;
}

void refuse_idle_folds(const UncheckedFlags& unchecked, const Arguments& arguments) {
  if (trains_on_folds(arguments.params, arguments.training.rule)) return;
  if (!unchecked.fold_flag.empty()) {
    throw ParameterError(fmt::format(
        "{} applies to a search, or to the folds behind a threshold or --conformal; add --tune, or "
        "leave it out",
        unchecked.fold_flag));
  }
  if (!arguments.time.empty() && !arguments.holdout)
    throw ParameterError(
        "--time orders the rows for scoring; add --holdout or --tune, or leave it out");
}

}  // namespace

void check_flags(UncheckedFlags unchecked, Arguments& arguments) {
  const Command command = arguments.command;
  arguments.training.task = parse_task(unchecked.task);
  arguments.tuning.folds.seed = static_cast<std::uint64_t>(arguments.seed);
  arguments.tune = arguments.tune || !arguments.tuning.grid.empty();
  if (command == Command::train && !arguments.tune && !unchecked.search_flag.empty()) {
    throw ParameterError(
        fmt::format("{} applies to a search; add --tune, or leave it out", unchecked.search_flag));
  }
  if (command == Command::explain && arguments.scoring.weights.column &&
      !arguments.explaining.importance && arguments.explaining.effect.empty())
    throw ParameterError("--weight applies to --importance and --effect; add one, or leave it out");
  if (arguments.tune && !arguments.warm_start.empty())
    throw ParameterError("--warm-start does not apply to a search; leave it out");
  if (arguments.tune || command == Command::compare) move_time_limit(unchecked, arguments);
  if (command == Command::train || command == Command::cv) resolve_params(unchecked, arguments);
  arguments.tuning.fixed = arguments.given_params;
  if (command == Command::train && !arguments.tune) refuse_idle_folds(unchecked, arguments);
  if (!arguments.time.empty() && std::ranges::count(arguments.training.use, arguments.time) == 0)
    arguments.training.drop.push_back(arguments.time);
  if (!arguments.group.empty()) {
    if (command == Command::train && arguments.holdout) {
      throw ParameterError(
          "--holdout would split the groups of --group; leave one out, or use compare");
    }
    arguments.training.drop.push_back(arguments.group);
  }
}

}  // namespace hingewood::cli
