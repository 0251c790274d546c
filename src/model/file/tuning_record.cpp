
#include <algorithm>
#include <cmath>

#include "model/file/sections.hpp"

namespace hingewood::model {

void write_tuning(ByteWriter& out, const Tuning& tuning) {
  out.number(tuning.metric);
  out.number(tuning.folds);
  out.texts(tuning.names);
  out.number(tuning.trials.size());
  for (const Trial& trial : tuning.trials) {
    for (const ParamValue& value : trial.values) write_value(out, value);
    out.text(trial.error);
    out.number(trial.score);
    out.number(trial.spread);
    out.flag(trial.converged);
  }
  out.number(tuning.best);
  out.flag(tuning.timed_out);
  out.number(tuning.baseline);
  out.number(tuning.training_score);
  out.number(tuning.verdict);
  out.text(tuning.advice);
}

Tuning read_tuning(ByteReader& in, const Params& params, Task task) {
  Tuning tuning = {in.choice(Metric::mean_cost), in.number<std::size_t>(), in.texts()};
  in.require(task == metric_task(tuning.metric), "the search's metric does not fit the task");
  const std::vector<ParamInfo> known = describe_params(params);
  in.require(tuning.folds != 1 && !tuning.names.empty(), "the search is empty");
  for (const std::string& name : tuning.names) {
    in.require(std::ranges::count(known, name, &ParamInfo::name) == 1 &&
                   std::ranges::count(tuning.names, name) == 1,
               "the search names a wrong parameter");
  }
  tuning.trials.resize(in.count((3 * sizeof(double)) + tuning.names.size()));
  for (Trial& trial : tuning.trials) {
    trial.values.resize(tuning.names.size());
    for (ParamValue& value : trial.values) value = read_value(in);
    trial.error = in.text();
    trial.score = in.number<double>();
    trial.spread = in.number<double>();
    trial.converged = in.flag();
    in.require(std::isfinite(trial.score) && std::isfinite(trial.spread) && trial.spread >= 0,
               "a score of the search is wrong");
  }
  tuning.best = in.number<std::size_t>();
  in.require(tuning.best < tuning.trials.size() && tuning.trials[tuning.best].error.empty(),
             "the search has no best point");
  tuning.timed_out = in.flag();
  tuning.baseline = in.number<double>();
  tuning.training_score = in.number<double>();
  tuning.verdict = in.choice(Verdict::too_few_rows);
  tuning.advice = in.text();
  return tuning;
}

}  // namespace hingewood::model
