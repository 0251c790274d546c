#include <cstdint>

#include "bindings.hpp"
#include "convert.hpp"
#include "hingewood/retraining.hpp"
#include "hingewood/tuning.hpp"
#include "job.hpp"

namespace hingewood::python {
namespace {

Model on_column(const Table& table, std::string_view target, const BoxedParams& params,
                TrainOptions options, const TuneOptions& search, const Model* start, Job& job) {
  options.warm_start = start;
  return job.run([&](const Context& context) {
    return train(examples_of(table, target, params.value, options, context), params.value,
                 folds_for(table, options, search.folds), start, context);
  });
}

Model on_examples(const Examples& examples, const BoxedParams& params, const Model* start,
                  Job& job) {
  return job.run(
      [&](const Context& context) { return train(examples, params.value, start, context); });
}

}  // namespace

void bind_training(nb::module_& module) {
  nb::class_<Classes>(module, "Classes")
      .def("__init__", [](Classes* self, std::vector<std::string> labels, LabelKind kind,
                          const InputVector<std::int32_t>& codes) {
        new (self) Classes{std::move(labels), kind, to_vector(codes)};
      });
  nb::class_<RuleOptions>(module, "RuleOptions")
      .def(nb::init<LabelWeights, std::optional<double>, std::optional<double>,
                    std::optional<double>>(),
           nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none());
  nb::class_<TrainOptions>(module, "TrainOptions")
      .def(nb::init<>())
      .def_prop_rw(
          "task", [](const TrainOptions& self) { return task_name(self.task); },
          [](TrainOptions& self, std::string_view name) { self.task = parse_task(name); })
      .def_rw("weight", &TrainOptions::weight)
      .def_rw("drop", &TrainOptions::drop)
      .def_rw("categorical", &TrainOptions::categorical)
      .def_rw("use", &TrainOptions::use)
      .def_rw("text", &TrainOptions::text)
      .def("set_target_transform",
           [](TrainOptions& options, std::string_view name) {
             options.target_transform = parse_target_transform(name);
           })
      .def_rw("positive", &TrainOptions::positive)
      .def_rw("more_targets", &TrainOptions::more_targets)
      .def_rw("rule", &TrainOptions::rule)
      .def_rw("group", &TrainOptions::group)
      .def_rw("time", &TrainOptions::time);
  module.def("trains_on_folds", [](const BoxedParams& params, const TrainOptions& options) {
    return trains_on_folds(params.value, options.rule);
  });
  module.def("params_like", [](const Model& earlier) { return BoxedParams{params_like(earlier)}; });
  module.def("like", [](const Model& earlier, std::string target, const BoxedParams& params,
                        const TrainOptions& options, bool tunes, Job& job) {
    Retraining merged =
        job.call(like, earlier, Retraining{std::move(target), params.value, options, tunes});
    return nb::make_tuple(to_str(merged.target), std::move(merged.options));
  });
  module.def("differences",
             [](const Model& earlier, const Model& model, const Table& table, Job& job) {
               return to_list(job.call(differences, earlier, model, table));
             });
  module.def("read_options", &read_options);
  module.def("choose_task",
             [](const Table& table, std::string_view target, const TrainOptions& options) {
               return task_name(choose_task(table, target, options));
             });
  module.def("train_on_column", &on_column, nb::arg("table"), nb::arg("target"), nb::arg("params"),
             nb::arg("options"), nb::arg("search"), nb::arg("start").none(), nb::arg("job"));
  module.def("train", &on_examples, nb::arg("examples"), nb::arg("params"), nb::arg("start").none(),
             nb::arg("job"));
}

}  // namespace hingewood::python
