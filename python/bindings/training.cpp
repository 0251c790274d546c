#include <cstdint>
#include <optional>

#include "bindings.hpp"
#include "convert.hpp"
#include "hingewood/model.hpp"
#include "job.hpp"
#include "params.hpp"

namespace hingewood::python {
namespace {

/// What every fit on arrays takes beside its target. It keeps Python's objects alive.
struct Fit {
  BoxedParams params;
  InputVector<double> weights;
  std::optional<Model> start;
  std::vector<std::string> categorical;

  [[nodiscard]] FitOptions options() const {
    return {to_span(weights), start ? &*start : nullptr, categorical};
  }
};

Model on_column(const Table& table, std::string_view target, const BoxedParams& params,
                TrainOptions options, const Model* start, Job& job) {
  options.warm_start = start;
  return job.run(
      [&](const Context& context) { return train(table, target, params.value, options, context); });
}

Model on_classes(const Classes& classes, const Table& table, const Fit& fit, Job& job) {
  return job.run([&](const Context& context) {
    return train_classifier(table, classes, fit.params.value, fit.options(), context);
  });
}

Model on_values(const InputVector<double>& values, const Table& table, const Fit& fit, Job& job) {
  return job.run([&](const Context& context) {
    return train_regressor(table, to_span(values), fit.params.value, fit.options(), context);
  });
}

Model on_rows(const Table& table, const Fit& fit, Job& job) {
  return job.run([&](const Context& context) {
    return train_outlier_detector(table, fit.params.value, fit.options(), context);
  });
}

}  // namespace

void bind_training(nb::module_& module) {
  nb::class_<Classes>(module, "Classes")
      .def("__init__", [](Classes* self, std::vector<std::string> labels, LabelKind kind,
                          const InputVector<std::int32_t>& codes) {
        new (self) Classes{std::move(labels), kind, to_vector(codes)};
      });
  nb::class_<TrainOptions>(module, "TrainOptions")
      .def("__init__", [](TrainOptions* self, std::string_view task, std::string weight,
                          std::vector<std::string> drop, std::vector<std::string> categorical,
                          std::vector<std::string> use, std::string positive) {
        new (self) TrainOptions{
            parse_task(task), std::move(weight), std::move(drop), std::move(categorical),
            nullptr,          std::move(use),    false,           std::move(positive)};
      });
  nb::class_<Fit>(module, "Fit")
      .def(
          "__init__",
          [](Fit* self, const BoxedParams& params, const InputVector<double>& weights,
             std::optional<Model> start, std::vector<std::string> categorical) {
            new (self) Fit{params, weights, std::move(start), std::move(categorical)};
          },
          nb::arg("params"), nb::arg("weights"), nb::arg("start").none(), nb::arg("categorical"));
  module.def("read_options", &read_options);
  module.def("choose_task",
             [](const Table& table, std::string_view target, const TrainOptions& options) {
               return task_name(choose_task(table, target, options));
             });
  module.def("train_on_column", &on_column, nb::arg("table"), nb::arg("target"), nb::arg("params"),
             nb::arg("options"), nb::arg("start").none(), nb::arg("job"));
  module.def("train_classifier", &on_classes);
  module.def("train_regressor", &on_values);
  module.def("train_outlier_detector", &on_rows);
}

}  // namespace hingewood::python
