#include <nlohmann/json.hpp>
#include <type_traits>

#include "results.hpp"

namespace hingewood::cli {
namespace {

using Json = nlohmann::ordered_json;

/// A file in another encoding can give labels that are not UTF-8.
std::string dump(const Json& object) {
  return object.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json describe(const Params& params) {
  Json object = Json::object();
  for (const ParamInfo& line : describe_params(params)) {
    Json& entry = object[line.name];
    std::visit(
        [&]<class Value>(const Value& value) {
          if constexpr (!std::is_same_v<Value, std::monostate>) entry = value;
        },
        line.value);
  }
  return object;
}

Json describe(const Model& model) {
  Json object = {{"model", model_name(model.params())},
                 {"task", task_name(model.task())},
                 {"rows", model.training_rows()},
                 {"columns", model.schema().width},
                 {"labels", std::vector(model.labels().begin(), model.labels().end())},
                 {"params", describe(model.params())}};
  if (const KernelSvm* svm = model.kernel_svm()) {
    const FitReport report = combine(svm->reports);
    object["support_vectors"] = svm->support.size();
    object["objective"] = report.objective;
    object["dual_objective"] = report.dual_objective;
    object["duality_gap"] = report.duality_gap();
    object["converged"] = report.converged;
    object["iterations"] = report.iterations;
  }
  return object;
}

Json describe(const Evaluation& evaluation) {
  return {{"rows", evaluation.rows},
          {"accuracy", evaluation.accuracy},
          {"auroc", evaluation.auroc ? Json(*evaluation.auroc) : Json()},
          {"labels", evaluation.labels},
          {"confusion", evaluation.confusion}};
}

Json describe(const Feature& feature) {
  if (feature.kind == ColumnKind::numeric) return {{"name", feature.name}, {"kind", "numeric"}};
  return {{"name", feature.name}, {"kind", "categorical"}, {"categories", feature.categories}};
}

}  // namespace

std::string as_json(const Training& training) {
  Json object = describe(training.model);
  object["seconds"] = training.seconds;
  if (training.holdout) object["holdout"] = describe(*training.holdout);
  return dump(object);
}

std::string as_json(const Evaluation& evaluation) { return dump(describe(evaluation)); }

std::string as_json(const Model& model) {
  Json object = describe(model);
  object["target"] = model.schema().target.empty() ? Json() : Json(model.schema().target);
  Json features = Json::array();
  for (const Feature& feature : model.schema().features) features.push_back(describe(feature));
  object["features"] = features;
  if (const KernelSvm* svm = model.kernel_svm()) {
    object["gamma"] = svm->kernel.gamma;
    object["support_counts"] = svm->support_counts;
    object["intercepts"] = svm->intercepts;
  }
  return dump(object);
}

}  // namespace hingewood::cli
