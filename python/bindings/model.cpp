#include "hingewood/model.hpp"

#include <cstdint>

#include "bindings.hpp"
#include "convert.hpp"
#include "job.hpp"
#include "params.hpp"

namespace hingewood::python {
namespace {

/// Starting a thread would cost a small prediction more than the prediction itself.
Length prediction_length(const Model& model, const Table& table) {
  constexpr double brief_operations = 2e7;
  const KernelSvm* svm = model.kernel_svm();
  if (svm == nullptr) return Length::open_ended;
  const std::size_t per_row = table.width() + svm->support_vectors.stored_count() +
                              svm->coefficients.size() + svm->intercepts.size();
  const double operations = static_cast<double>(table.rows()) * static_cast<double>(per_row);
  return operations < brief_operations ? Length::brief : Length::open_ended;
}

Predictions predict(const Model& model, const Table& table, Decisions wanted, Job& job) {
  return job.run(
      [&](const Context& context) { return model.predict_classes(table, wanted, context); },
      prediction_length(model, table));
}

nb::object predict_classes(const Model& model, const Table& table, Job& job) {
  return to_array(predict(model, table, Decisions::none, job).classes);
}

nb::object decision_values(const Model& model, const Table& table, bool pairwise, Job& job) {
  auto result = predict(model, table, pairwise ? Decisions::pairwise : Decisions::per_class, job);
  return to_array(std::move(result.decisions), {table.rows(), result.decisions_per_row});
}

Model train_on_column(const Table& table, std::string_view target, const BoxedParams& params,
                      const TrainOptions& options, Job& job) {
  return job.run(
      [&](const Context& context) { return train(table, target, params.value, options, context); });
}

Model train_on_classes(const Table& table, const Classes& classes,
                       const InputVector<double>& weights, const BoxedParams& params, Job& job) {
  const std::span<const double> row_weights(weights.data(), weights.size());
  return job.run([&](const Context& context) {
    return train(table, classes, row_weights, params.value, context);
  });
}

/// Each named column, with its categories or None.
nb::dict features(const Model& model) {
  nb::dict found;
  for (const Feature& feature : model.schema().features) {
    const bool numeric = feature.kind == ColumnKind::numeric;
    found[to_str(feature.name)] = numeric ? nb::none() : nb::object(to_list(feature.categories));
  }
  return found;
}

void bind_training(nb::module_& module) {
  nb::class_<Classes>(module, "Classes")
      .def("__init__", [](Classes* self, std::vector<std::string> labels, LabelKind kind,
                          const InputVector<std::int32_t>& codes) {
        new (self) Classes{std::move(labels), kind, to_vector(codes)};
      });
  nb::class_<TrainOptions>(module, "TrainOptions")
      .def("__init__", [](TrainOptions* self, std::string_view task, std::string weight,
                          std::vector<std::string> drop, std::vector<std::string> categorical) {
        new (self) TrainOptions{parse_task(task), std::move(weight), std::move(drop),
                                std::move(categorical)};
      });
  module.def("read_options", &read_options);
  module.def("train_on_column", &train_on_column);
  module.def("train_on_classes", &train_on_classes);
}

}  // namespace

void bind_model(nb::module_& module) {
  nb::enum_<LabelKind>(module, "LabelKind")
      .value("integer", LabelKind::integer)
      .value("real", LabelKind::real)
      .value("boolean", LabelKind::boolean)
      .value("text", LabelKind::text);

  nb::class_<Model>(module, "Model")
      .def_static(
          "load",
          [](const std::filesystem::path& path, Job& job) {
            return job.run([&](const Context& context) { return Model::load(path, context); });
          })
      .def("save",
           [](const Model& model, const std::filesystem::path& path, Job& job) {
             job.run([&](const Context& context) { model.save(path, context); });
           })
      .def("__getstate__",
           [](const Model& model) {
             const std::string bytes = model.to_bytes();
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("__setstate__",
           [](Model* self, const nb::bytes& bytes) {
             new (self) Model(Model::from_bytes({bytes.c_str(), bytes.size()}));
           })
      .def("predict_classes", &predict_classes)
      .def("decision_values", &decision_values)
      .def("read_options", &Model::read_options)
      .def("params", [](const Model& model) { return BoxedParams{model.params()}; })
      .def("features", &features)
      .def("labels", [](const Model& model) { return to_list(model.labels()); })
      .def("class_weights",
           [](const Model& model) {
             const auto weights = model.class_weights();
             return to_array(std::vector(weights.begin(), weights.end()));
           })
      .def_prop_ro("task", [](const Model& model) { return task_name(model.task()); })
      .def_prop_ro("width", [](const Model& model) { return model.schema().width; })
      .def_prop_ro("training_rows", &Model::training_rows)
      .def_prop_ro("label_kind", &Model::label_kind)
      .def_prop_ro("kernel_svm", &Model::kernel_svm);

  bind_training(module);
}

}  // namespace hingewood::python
