#include <cstdint>

#include "bindings.hpp"
#include "convert.hpp"
#include "hingewood/tuning.hpp"
#include "job.hpp"

namespace hingewood::python {
namespace {

Model on_column(const Table& table, std::string_view target, const BoxedParams& params,
                TrainOptions options, const TuneOptions& search, const Model* start, Job& job) {
  options.warm_start = start;
  return job.run([&](const Context& context) {
    return train(examples_of(table, target, params.value, options, context), params.value,
                 search.folds, start, context);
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
  nb::class_<TrainOptions>(module, "TrainOptions")
      .def("__init__",
           [](TrainOptions* self, std::string_view task, std::string weight,
              std::vector<std::string> drop, std::vector<std::string> categorical,
              std::vector<std::string> use, std::string positive) {
             new (self) TrainOptions{
                 parse_task(task), std::move(weight), std::move(drop), std::move(categorical),
                 nullptr,          std::move(use),    false,           std::move(positive)};
           })
      .def(
          "set_rule",
          [](TrainOptions& self, LabelWeights costs, std::optional<double> min_recall,
             std::optional<double> min_precision, std::optional<double> threshold) {
            self.rule = {std::move(costs), min_recall, min_precision, threshold};
          },
          nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none())
      .def_rw("more_targets", &TrainOptions::more_targets);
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
