#include "model/tuning_record.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/params_bytes.hpp"
#include "model/parts.hpp"

namespace hingewood {

Model with_tuning(const Model& model, Tuning tuning, std::optional<double> threshold) {
  auto parts = std::make_shared<Model::Parts>(model.parts());
  parts->tuning = std::make_shared<const Tuning>(std::move(tuning));
  parts->rule.threshold = threshold;
  return Model(std::move(parts));
}

const Tuning* tuning_of(const Model& model) { return model.parts().tuning.get(); }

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
    out.number<std::uint8_t>(trial.converged ? 1 : 0);
  }
  out.number(tuning.best);
  out.number<std::uint8_t>(tuning.timed_out ? 1 : 0);
  out.number(tuning.baseline);
  out.number(tuning.training_score);
  out.number(tuning.verdict);
  out.text(tuning.advice);
}

Tuning read_tuning(ByteReader& in, const Params& params, Task task) {
  Tuning tuning = {in.choice(Metric::r2), in.number<std::size_t>(), in.texts()};
  in.require(task == (tuning.metric < Metric::rmse ? Task::classify : Task::regress),
             "the search's metric does not fit the task");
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

}  // namespace hingewood
