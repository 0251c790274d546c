#include "hingewood/tuning.hpp"

#include "bindings.hpp"
#include "convert.hpp"
#include "job.hpp"

namespace hingewood::python {
namespace {

Model tune_on_column(const Table& table, std::string_view target, const BoxedParams& params,
                     const TrainOptions& options, TuneOptions search, Job& job) {
  return job.run([&](const Context& context) {
    search.folds = folds_for(table, options, search.folds);
    return tune(examples_of(table, target, params.value, options, context), params.value, search,
                context);
  });
}

nb::dict describe(const Tuning& tuning, const Trial& trial) {
  nb::dict params;
  for (std::size_t index = 0; index < tuning.names.size(); ++index)
    params[to_str(tuning.names[index])] = nb::cast(trial.values[index]);
  const bool failed = !trial.error.empty();
  nb::dict entry;
  entry["params"] = params;
  entry["score"] = failed ? std::nullopt : std::optional(trial.score);
  entry["spread"] = failed || tuning.folds == 0 ? std::nullopt : std::optional(trial.spread);
  entry["converged"] = trial.converged;
  entry["error"] = failed ? nb::object(to_str(trial.error)) : nb::none();
  return entry;
}

nb::object tuning_record(const Model& model) {
  const Tuning* tuning = tuning_of(model);
  if (tuning == nullptr) return nb::none();
  nb::list trials;
  for (const Trial& trial : tuning->trials) trials.append(describe(*tuning, trial));
  nb::dict record;
  record["metric"] = metric_name(tuning->metric);
  record["folds"] = tuning->folds == 0 ? std::nullopt : std::optional(tuning->folds);
  record["best"] = describe(*tuning, tuning->trials[tuning->best]);
  record["baseline"] = tuning->baseline;
  record["training_score"] = tuning->training_score;
  record["verdict"] = verdict_name(tuning->verdict);
  record["advice"] = to_str(tuning->advice);
  record["timed_out"] = tuning->timed_out;
  record["trials"] = trials;
  return record;
}

}  // namespace

void bind_tuning(nb::module_& module) {
  nb::class_<TuneOptions>(module, "TuneOptions")
      .def("__init__",
           [](TuneOptions* self, std::vector<std::string> fixed, std::string_view metric,
              std::size_t folds, std::uint64_t seed, double time_limit) {
             const auto chosen =
                 metric.empty() ? std::nullopt : std::optional(parse_metric(metric));
             new (self) TuneOptions{.fixed = std::move(fixed),
                                    .metric = chosen,
                                    .folds = {folds, seed},
                                    .time_limit = time_limit};
           })
      .def("add_axis", [](TuneOptions& self, std::string name, std::vector<ParamValue> values) {
        self.grid.push_back({std::move(name), std::move(values)});
      });
  module.def("tune_on_column", &tune_on_column);
  module.def("tuning_record", &tuning_record);
}

}  // namespace hingewood::python
