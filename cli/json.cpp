#include <cmath>
#include <nlohmann/json.hpp>
#include <type_traits>

#include "hingewood/equation.hpp"
#include "hingewood/tree_model.hpp"
#include "results.hpp"
#include "svm_text.hpp"

namespace hingewood::cli {
namespace {

using Json = nlohmann::ordered_json;

/// In ASCII, so that no control character reaches a terminal. A label may not even be UTF-8.
std::string dump(const Json& object) {
  return object.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
}

/// JSON has no infinity, so it is spelled as a flag spells it.
Json number(double value) { return std::isinf(value) ? Json(to_text(value)) : Json(value); }

Json number(std::optional<double> value) { return value ? number(*value) : Json(); }

Json describe(const Params& params) {
  Json object = Json::object();
  for (const ParamInfo& line : describe_params(params)) {
    Json& entry = object[line.name];
    std::visit(
        [&]<class Value>(const Value& value) {
          if constexpr (std::is_same_v<Value, double>) {
            entry = number(value);
          } else if constexpr (!std::is_same_v<Value, std::monostate>) {
            entry = value;
          }
        },
        line.value);
  }
  return object;
}

void describe_trees(const Model& model, Json& object) {
  std::size_t leaves = 0;
  for (const Tree& tree : model.trees()) leaves += tree.leaves.size();
  object["trees"] = model.trees().size();
  object["leaves"] = leaves;
  if (std::holds_alternative<TreeParams>(model.params())) {
    object["depth"] = node_statistics(model.trees().front()).depth;
    object["ccp_alpha"] = model.trees().front().ccp_alpha;
    return;
  }
  const OutOfBagResults& results = out_of_bag_results(model);
  object["oob_score"] = number(results.score);
  if (!results.importances.empty()) object["oob_importances"] = results.importances;
}

Json describe(const Model& model) {
  Json object = {{"model", model_name(model.params())},
                 {"task", task_name(model.task())},
                 {"rows", model.training_rows()},
                 {"columns", model.schema().width},
                 {"labels", std::vector(model.labels().begin(), model.labels().end())},
                 {"params", describe(model.params())}};
  if (const KernelSvm* svm = model.kernel_svm()) object["support_vectors"] = svm->support.size();
  if (!model.trees().empty()) describe_trees(model, object);
  if (!model.reports().empty()) {
    const FitReport report = combine(model.reports());
    object["objective"] = number(report.objective);
    object["dual_objective"] = report.dual_objective;
    object["duality_gap"] = report.duality_gap();
    object["converged"] = report.converged;
    object["iterations"] = report.iterations;
  }
  return object;
}

Json describe(const Evaluation& evaluation) {
  Json object = {{"rows", evaluation.rows}};
  if (evaluation.regression) {
    object["rmse"] = number(evaluation.regression->rmse);
    object["mae"] = number(evaluation.regression->mae);
    object["r2"] = number(evaluation.regression->r2);
  }
  if (evaluation.outliers) object["outliers"] = *evaluation.outliers;
  if (!evaluation.labels.empty()) {
    object["accuracy"] = evaluation.accuracy;
    object["auroc"] = number(evaluation.auroc);
    object["labels"] = evaluation.labels;
    object["confusion"] = evaluation.confusion;
  }
  return object;
}

Json describe(Contrast contrast, const FitReport& report, const Model& model) {
  const auto label = [&](std::int32_t index) {
    return index == Contrast::rest ? Json() : Json(model.labels()[index]);
  };
  return {{"positive", label(contrast.positive)}, {"negative", label(contrast.negative)},
          {"margin", number(report.margin)},      {"on_margin", report.counts.on_margin},
          {"inside", report.counts.inside},       {"wrong_side", report.counts.wrong_side}};
}

Json describe(const Equation& equation, const Schema& schema) {
  Json terms = Json::array();
  for (const Term& term : equation.terms) {
    Json entry = {{"column", schema.features.empty() ? Json(term.column + schema.first_index)
                                                     : Json(schema.features[term.column].name)}};
    if (term.category) entry["category"] = schema.features[term.column].categories[*term.category];
    if (const std::string unit = term_unit(term, schema); !unit.empty()) entry["unit"] = unit;
    entry["weight"] = term.weight;
    terms.push_back(std::move(entry));
  }
  return {{"intercept", equation.intercept}, {"terms", std::move(terms)}};
}

Json describe(const Feature& feature) {
  if (feature.kind == ColumnKind::numeric)
    return {{"name", feature.name}, {"kind", "numeric"}, {"notation", feature.notation.describe()}};
  return {{"name", feature.name}, {"kind", "categorical"}, {"categories", feature.categories}};
}

Json describe(const ColumnSummary& column) {
  const bool numeric = column.kind == ColumnKind::numeric;
  return {{"name", column.name},
          {"kind", numeric ? "numeric" : "categorical"},
          {"notation", column.notation.describe()},
          {"left_out", column.left_out.empty() ? Json() : Json(column.left_out)},
          {"missing", column.missing},
          {"conditional_entropy", number(column.conditional_entropy)},
          {"information_gain", number(column.information_gain)},
          {"threshold", number(column.threshold)},
          {"categories", numeric ? Json() : Json(column.categories)}};
}

}  // namespace

std::string as_json(const Inspection& inspection) {
  Json columns = Json::array();
  for (const ColumnSummary& column : inspection.columns) columns.push_back(describe(column));
  Json layout;
  if (const auto& found = inspection.layout) {
    layout = {{"encoding", found->encoding},
              {"separator", found->separator},
              {"header", found->has_header},
              {"skipped_lines", found->skipped_lines}};
  }
  return dump({{"rows", inspection.rows},
               {"layout", std::move(layout)},
               {"task", inspection.entropy ? Json(task_name(inspection.task)) : Json()},
               {"entropy", number(inspection.entropy)},
               {"columns", std::move(columns)}});
}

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
  if (const LinearSvm* svm = model.linear_svm()) object["intercepts"] = svm->intercepts;
  if (!model.trees().empty()) object["importances"] = feature_importances(model);
  if (std::holds_alternative<TreeParams>(model.params())) object["rules"] = rules(model);
  const std::vector<Contrast> contrasts = model.contrasts();
  for (std::size_t index = 0; index < contrasts.size(); ++index) {
    object["margins"].push_back(describe(contrasts[index], model.reports()[index], model));
  }
  for (const Equation& equation : linear_equations(model)) {
    object["equations"].push_back(describe(equation, model.schema()));
  }
  return dump(object);
}

}  // namespace hingewood::cli
