#include "unchecked_flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "flag_names.hpp"
#include "hingewood/retraining.hpp"

namespace hingewood::cli {
namespace {

/// Sets the flags' parameters on `base`.
void resolve_params(const Params& base, Arguments& arguments) {
  arguments.params = base;
  if (arguments.seed) set_param(arguments.params, "random_state", *arguments.seed);
  const std::vector<ParamInfo> known = describe_params(arguments.params);
  for (const auto& [name, text] : arguments.given_params) {
    if (std::ranges::count(known, name, &ParamInfo::name) == 0) {
      throw ParameterError(fmt::format("{} does not apply to --model {}; leave it out",
                                       flag_name(name), model_name(base)));
    }
    set_param(arguments.params, name, text);
    arguments.tuning.fixed.push_back(name);
  }
  arguments.tuning.folds.seed = static_cast<std::uint64_t>(
      std::get<std::int64_t>(get_param(arguments.params, "random_state")));
}

/// In a search the limit is on the whole, for any model, and not on each fit.
void move_time_limit(UncheckedFlags& unchecked, Arguments& arguments) {
  const auto flag = unchecked.params.extract("time_limit");
  if (flag.empty()) return;
  Params reader = SvmParams();
  set_param(reader, "time_limit", flag.mapped());
  arguments.tuning.time_limit = std::get<SvmParams>(reader).time_limit;
}

/// `named` are the options before `--like` added to them.
void refuse_idle_folds(const Arguments& arguments, const TrainOptions& named) {
  if (arguments.tune || trains_on_folds(arguments.params, arguments.training.rule)) return;
  if (arguments.has_fold_count || !named.group.empty()) {
    throw ParameterError(fmt::format(
        "{} applies to a search, or to the folds behind a threshold or --conformal; add --tune, or "
        "leave it out",
        arguments.has_fold_count ? "--folds" : "--group"));
  }
  if (!named.time.empty() && !arguments.holdout)
    throw ParameterError(
        "--time orders the rows for scoring; add --holdout or --tune, or leave it out");
}

}  // namespace

void check_flags(UncheckedFlags unchecked, Arguments& arguments) {
  const Command command = arguments.command;
  arguments.training.task = parse_task(unchecked.task);
  arguments.tuning.folds.seed = static_cast<std::uint64_t>(arguments.seed.value_or(0));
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
  arguments.given_params = unchecked.params;
  if (command == Command::train && arguments.holdout && !arguments.training.group.empty())
    throw ParameterError(
        "--holdout would split the groups of --group; leave one out, or use compare");
  if (!arguments.like.empty() || (command != Command::train && command != Command::cv)) return;
  resolve_params(default_params(arguments.model.empty() ? "svm" : arguments.model), arguments);
  if (command == Command::train) refuse_idle_folds(arguments, arguments.training);
}

void take_after(const Model& earlier, Arguments& arguments, const Context& context) {
  const bool is_same_kind =
      arguments.model.empty() || arguments.model == model_name(earlier.params());
  resolve_params(is_same_kind ? params_like(earlier) : default_params(arguments.model), arguments);
  const TrainOptions named = arguments.training;
  Retraining merged =
      like(earlier, {arguments.target, arguments.params, named, arguments.tune}, context);
  arguments.target = std::move(merged.target);
  arguments.training = std::move(merged.options);
  refuse_idle_folds(arguments, named);
}

}  // namespace hingewood::cli
