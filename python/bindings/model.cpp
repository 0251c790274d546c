#include <algorithm>
#include <cstdint>

#include "bindings.hpp"
#include "convert.hpp"
#include "hingewood/export.hpp"
#include "hingewood/metrics.hpp"
#include "hingewood/output_file.hpp"
#include "job.hpp"

namespace hingewood::python {
namespace {

/// Starting a thread would cost a small prediction more than the prediction itself.
Length prediction_length(const Model& model, const Table& table) {
  constexpr double brief_operations = 5e8;
  return prediction_cost(model, table.rows()) < brief_operations ? Length::brief
                                                                 : Length::open_ended;
}

Predictions predict(const Model& model, const Table& table, const Extras& extras, Job& job) {
  return job.run([&](const Context& context) { return model.predict_rows(table, extras, context); },
                 prediction_length(model, table));
}

nb::object predict_classes(const Model& model, const Table& table, Job& job) {
  return to_array(predict(model, table, {}, job).classes);
}

nb::object predict_values(const Model& model, const Table& table, Job& job) {
  return to_array(predict(model, table, {}, job).values);
}

nb::object probabilities(const Model& model, const Table& table, Job& job) {
  return to_array(predict(model, table, {.probabilities = true}, job).probabilities,
                  {table.rows(), model.labels().size()});
}

nb::object decision_values(const Model& model, const Table& table, bool pairwise, Job& job) {
  auto result = predict(model, table, {pairwise ? Decisions::pairwise : Decisions::per_class}, job);
  return to_array(std::move(result.decisions), {table.rows(), result.decisions_per_row});
}

/// A regressor's intervals, or a classifier's sets.
nb::object ranges(const Model& model, const Table& table, double coverage, Job& job) {
  Predictions found = predict(model, table, {.coverage = coverage}, job);
  if (model.task() == Task::regress) return to_array(std::move(found.intervals), {table.rows(), 2});
  return to_array(std::move(found.sets), {table.rows(), model.labels().size()});
}

nb::object quantiles(const Model& model, const Table& table, const std::vector<double>& levels,
                     Job& job) {
  // Large leaves make this far longer than a prediction, so it is always open to Ctrl-C.
  Predictions found = job.run([&](const Context& context) {
    return model.predict_rows(table, {.quantiles = levels}, context);
  });
  return to_array(std::move(found.quantiles), {table.rows(), levels.size()});
}

nb::object slack_values(const Model& model, const Table& table,
                        const InputVector<std::int32_t>& classes, Job& job) {
  auto values = job.call(slack, model, table, to_span(classes));
  return to_array(std::move(values), {table.rows(), model.reports().size()});
}

std::string exported(const Model& model, std::string_view format, std::optional<std::string> name,
                     std::optional<std::size_t> tree, bool proba, Job& job) {
  const ExportOptions options = {std::move(name), tree, proba};
  return job.call(export_model, model, parse_export_format(format), options);
}

void write_file(const std::filesystem::path& path, const nb::bytes& content, Job& job) {
  const std::string_view bytes(content.c_str(), content.size());
  job.run([&](const Context& context) {
    OutputFile file(path, context);
    file.write(bytes);
    file.commit();
  });
}

nb::bytes to_bytes(const Model& model) {
  const std::string bytes = model.to_bytes();
  return nb::bytes(bytes.data(), bytes.size());
}

Model from_bytes(const nb::bytes& bytes) {
  return Model::from_bytes({bytes.c_str(), bytes.size()});
}

/// Each named column, with its categories or None.
nb::dict features(const Model& model) {
  nb::dict found;
  for (const Feature& feature : model.schema().features) {
    const bool numeric = feature.kind == ColumnKind::numeric;
    // A column of text has thousands of words, which say nothing of how to read it.
    const auto listed =
        std::span(feature.categories).first(feature.is_text() ? 1 : feature.categories.size());
    found[to_str(feature.name)] = numeric ? nb::none() : nb::object(to_list(listed));
  }
  return found;
}

}  // namespace

void bind_model(nb::module_& module) {
  module.def("write_file", &write_file);
  nb::enum_<LabelKind>(module, "LabelKind")
      .value("integer", LabelKind::integer)
      .value("real", LabelKind::real)
      .value("boolean", LabelKind::boolean)
      .value("text", LabelKind::text);

  nb::class_<Model>(module, "Model")
      .def_static("load", [](const std::filesystem::path& path,
                             Job& job) { return job.call(Model::load, path); })
      .def("save",
           [](const Model& model, const std::filesystem::path& path, Job& job) {
             job.run([&](const Context& context) { model.save(path, context); });
           })
      .def_static("from_bytes", &from_bytes)
      .def("to_bytes", &to_bytes)
      // For Dask's messages. An estimator's pickle holds the bytes alone.
      .def("__getstate__", &to_bytes)
      .def("__setstate__",
           [](Model* self, const nb::bytes& bytes) { new (self) Model(from_bytes(bytes)); })
      .def("export", &exported, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg())
      .def("predict_classes", &predict_classes)
      .def("decision_values", &decision_values)
      .def("predict_values", &predict_values)
      .def("probabilities", &probabilities)
      .def("ranges", &ranges)
      .def("quantiles", &quantiles)
      .def("with_threshold", &Model::with_threshold)
      .def("costs",
           [](const Model& model) {
             return std::vector(model.costs().begin(), model.costs().end());
           })
      .def("slack", &slack_values)
      .def("reports",
           [](const Model& model) {
             return std::vector(model.reports().begin(), model.reports().end());
           })
      .def("cell_reports", &Model::cell_reports)
      .def("report", [](const Model& model) { return combine(model.reports()); })
      // The target's column may hold anything when rows are only predicted.
      .def("read_options",
           [](const Model& model, bool labelled) {
             return labelled ? model.read_options()
                             : ReadOptions{.trained = model.read_options().trained};
           })
      .def("params", [](const Model& model) { return BoxedParams{model.params()}; })
      .def("features", &features)
      .def("labels", [](const Model& model) { return to_list(model.labels()); })
      .def("class_weights",
           [](const Model& model) {
             const auto weights = model.class_weights();
             return to_array(std::vector(weights.begin(), weights.end()));
           })
      .def_prop_ro("task", [](const Model& model) { return task_name(model.task()); })
      .def("members",
           [](const Model& model) {
             nb::list all;
             for (const auto& [weight, member] : model.members())
               all.append(nb::make_tuple(weight, member));
             return all;
           })
      .def_prop_ro("has_log_target", &Model::has_log_target)
      .def("for_target", &Model::for_target)
      .def("targets",
           [](const Model& model) {
             nb::list all;
             for (const TargetInfo& target : model.targets())
               all.append(nb::make_tuple(to_str(target.name), target.label_kind, target.classes));
             return all;
           })
      .def_prop_ro("target", [](const Model& model) { return to_str(model.schema().target); })
      .def_prop_ro("weight_column",
                   [](const Model& model) { return to_str(model.weight_column()); })
      .def_prop_ro("has_categorical_columns",
                   [](const Model& model) {
                     return std::ranges::count(model.schema().features, ColumnKind::categorical,
                                               &Feature::kind) > 0;
                   })
      .def_prop_ro("width", [](const Model& model) { return model.schema().width; })
      .def_prop_ro("training_rows", &Model::training_rows)
      .def_prop_ro("label_kind", &Model::label_kind)
      .def_prop_ro("positive_class", &Model::positive_class)
      .def_prop_ro("threshold", &Model::threshold)
      .def_prop_ro("has_probabilities", &Model::has_probabilities)
      .def_prop_ro("linear_svm", &Model::linear_svm)
      .def_prop_ro("kernel_svm", &Model::kernel_svm);
}

}  // namespace hingewood::python
