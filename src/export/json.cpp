// The keys are described in docs/export-json.md.

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <type_traits>

#include "core/fail.hpp"
#include "data/schema.hpp"
#include "export/formats.hpp"
#include "export/spellings.hpp"
#include "export/svm_functions.hpp"
#include "model/background.hpp"
#include "model/parts.hpp"
#include "tree/leaf_shares.hpp"
#include "tree/node_sums.hpp"

namespace hingewood {
namespace {

using Json = nlohmann::ordered_json;

template <class Choice>
const char* name_of(Choice choice, std::initializer_list<const char*> names) {
  return names.begin()[static_cast<std::size_t>(choice)];
}

Json describe(const Params& params) {
  Json object = Json::object();
  for (const ParamInfo& line : describe_params(params)) {
    std::visit(
        [&]<class Value>(const Value& value) {
          Json& entry = object[line.name];
          if constexpr (!std::is_same_v<Value, std::monostate>) entry = value;
          if constexpr (std::is_same_v<Value, double>) {
            if (std::isinf(value)) entry = to_text(value);
          }
        },
        line.value);
  }
  return object;
}

Json describe_matching(const Schema& schema, const Feature& feature) {
  if (category_names(feature).empty()) return {};
  const auto pairs = [](const auto& table) {
    Json list = Json::array();
    for (const auto& [key, code] : table)
      list.push_back(Json::array({key, code == CategoryIndex::missing ? Json() : Json(code)}));
    return list;
  };
  const Spellings tables(CategoryIndex(category_names(feature), missing_words_of(schema)));
  return {{"text", pairs(tables.by_text)},
          {"value", pairs(tables.by_value)},
          {"folded", pairs(tables.by_folded)}};
}

Json describe_input(const Model& model) {
  const Schema& schema = model.schema();
  Json folds = Json::array();
  for (const auto& [from, to] : character_folds(schema)) folds.push_back(Json::array({from, to}));
  Json columns = Json::array();
  for (const Feature& feature : schema.features) {
    columns.push_back({{"name", feature.name},
                       {"kind", name_of(feature.kind, {"numeric", "categorical"})},
                       {"categories", feature.categories},
                       {"meaning", name_of(feature.notation.meaning, {"number", "date", "time"})},
                       {"unit", feature.notation.unit},
                       {"levels", feature.notation.levels},
                       {"matching", describe_matching(schema, feature)}});
  }
  return {{"format", name_of(schema.format, {"columns", "array", "libsvm", "images"})},
          {"width", schema.width},
          {"first_index", schema.first_index},
          {"target", schema.target},
          {"accepts_missing", takes_missing_numbers(model)},
          {"missing_numbers", numbers_among(schema.missing)},
          {"folds", std::move(folds)},
          {"columns", std::move(columns)}};
}

/// A LIBSVM file gives the kernel, and nothing else of how the model was trained.
Json known_params(const Model& model) {
  Json all = describe(model.params());
  if (model.training_rows() > 0) return all;
  Json known;
  for (const char* name : {"kernel", "degree", "gamma", "coef0", "probability"})
    known[name] = all[name];
  return known;
}

Json describe(const Matrix& matrix) {
  std::vector<double> values;
  std::vector<std::size_t> indices;
  std::vector<std::size_t> starts = {0};
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    matrix.for_each_stored(row, [&](std::size_t column, double value) {
      values.push_back(value);
      if (matrix.is_sparse()) indices.push_back(column);
    });
    starts.push_back(values.size());
  }
  Json object = {{"rows", matrix.rows()}, {"columns", matrix.columns()}, {"values", values}};
  if (matrix.is_sparse()) {
    object["indices"] = indices;
    object["row_starts"] = starts;
  }
  return object;
}

Json describe(const SvmFunction& function, const FitReport& report) {
  const auto& sides = function.contrast;
  const auto& sigmoid = function.calibration;
  return {{"positive", sides ? Json(sides->positive) : Json()},
          {"negative", sides && sides->negative != Contrast::rest ? Json(sides->negative) : Json()},
          {"intercept", function.intercept},
          {"vectors", function.vectors},
          {"coefficients", function.coefficients},
          {"calibration",
           sigmoid ? Json({{"slope", sigmoid->slope}, {"offset", sigmoid->offset}}) : Json()},
          {"objective", report.objective},
          {"duality_gap", report.duality_gap()},
          {"converged", std::isnan(report.objective) ? Json() : Json(report.converged)}};
}

Json describe(const KernelFunction& kernel) {
  return {{"kind", name_of(kernel.kind, {"linear", "poly", "rbf", "sigmoid", "precomputed"})},
          {"gamma", kernel.gamma},
          {"degree", kernel.degree},
          {"coef0", kernel.coef0}};
}

Json describe_svm(const Model& model) {
  const SvmFunctions svm = svm_functions(model);
  Json functions = Json::array();
  for (std::size_t index = 0; index < svm.functions.size(); ++index)
    functions.push_back(describe(svm.functions[index], model.reports()[index]));
  return {{"rule", name_of(svm.rule, {"value", "inlier", "sign", "votes", "scores", "highest",
                                      "probability"})},
          {"scheme", name_of(svm.scheme, {"pairs", "rest"})},
          {"kernel", svm.kernel ? describe(*svm.kernel) : Json()},
          {"approximate", model.kernel_svm() != nullptr && model.kernel_svm()->has_landmarks},
          {"vectors", describe(svm.vectors)},
          {"functions", std::move(functions)},
          {"background",
           describe(dynamic_cast<const SavedBackground&>(*model.parts().predictor).means)}};
}

Json describe_leaves(const Tree& tree) {
  Json leaves = Json::array();
  if (tree.class_count == 0) {
    for (const NodeSummary& leaf : tree.leaf_summaries) leaves.push_back(leaf.value);
    return leaves;
  }
  for (const auto shares : leaf_shares(tree)) {
    Json pairs = Json::array();
    for (const auto& [label, share] : shares) pairs.push_back(Json::array({label, share}));
    leaves.push_back(std::move(pairs));
  }
  return leaves;
}

Json describe(const Tree& tree) {
  const std::size_t count = tree.nodes.size();
  std::vector<std::int64_t> columns(count, -1);
  std::vector<std::int64_t> lefts(count, -1);
  std::vector<std::int64_t> rights(count, -1);
  std::vector<bool> missing_left(count);
  Json::array_t thresholds(count);
  Json::array_t categories(count);
  Json::array_t values(count);
  Json leaves = describe_leaves(tree);
  for (std::size_t index = 0; index < count; ++index) {
    const TreeNode& node = tree.nodes[index];
    if (node.is_leaf) {
      values[index] = std::move(leaves[node.link]);
      continue;
    }
    columns[index] = node.column;
    lefts[index] = static_cast<std::int64_t>(index + 1);
    rights[index] = node.link;
    missing_left[index] = node.missing_left;
    if (node.on_categories) {
      const auto listed = tree.listed_categories(node);
      categories[index] = std::vector(listed.begin(), listed.end());
    } else {
      thresholds[index] = node.threshold;  // Infinity is written as null.
    }
  }
  std::vector<std::size_t> rows(count);
  std::vector<double> weights(count);
  std::vector<double> impurities(count);
  sum_upwards(tree, [&](std::size_t node, const NodeSums& sums) {
    rows[node] = sums.rows;
    weights[node] = sums.weight;
    impurities[node] = sums.summary.impurity;
  });
  return {{"column", columns},
          {"threshold", std::move(thresholds)},
          {"left", lefts},
          {"right", rights},
          {"missing_left", missing_left},
          {"categories", std::move(categories)},
          {"value", std::move(values)},
          {"rows", rows},
          {"weight", weights},
          {"impurity", impurities}};
}

/// In ASCII, so that no control character reaches a terminal.
std::string dump(const Json& value) {
  try {
    return value.dump(-1, ' ', /*ensure_ascii=*/true);
  } catch (const Json::type_error&) {
    fail<ParameterError>("a name, category or label is not UTF-8, which JSON needs; export as c");
  }
}

}  // namespace

std::string to_json(const Model& model, const Context& context) {
  const Model::Parts& parts = model.parts();
  const Preparation& steps = parts.preparation;
  const Json head = {
      {"format", "hingewood-model"},
      {"version", 1},
      {"model", model_name(parts.params)},
      {"task", task_name(parts.task)},
      {"params", known_params(model)},
      {"training_rows", parts.training_rows > 0 ? Json(parts.training_rows) : Json()},
      {"input", describe_input(model)},
      {"preparation",
       {{"fills", steps.fills}, {"centers", steps.centers}, {"divisors", steps.divisors}}},
      {"labels", parts.labels},
      {"label_kind", name_of(parts.label_kind, {"integer", "real", "boolean", "text"})},
      {"class_weights", parts.class_weights},
      {"positive", parts.rule.positive ? Json(*parts.rule.positive) : Json()},
      {"threshold", parts.rule.threshold ? Json(*parts.rule.threshold) : Json()},
      {"svm", model.trees().empty() ? describe_svm(model) : Json()}};
  std::string text = "{";
  for (const auto& [key, value] : head.items())
    text += fmt::format("\"{}\":{},\n", key, dump(value));
  if (model.trees().empty()) return text + "\"trees\":null}\n";
  // One at a time, since a tree takes many times the memory of its text.
  const char* before = "\"trees\":[\n";
  for (const Tree& tree : model.trees()) {
    context.throw_if_cancelled();
    text += std::exchange(before, ",\n") + dump(describe(tree));
  }
  text += "]}\n";
  return text;
}

}  // namespace hingewood
