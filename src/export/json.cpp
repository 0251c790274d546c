// The keys are described in docs/export-json.md.

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <type_traits>

#include "core/fail.hpp"
#include "data/schema.hpp"
#include "export/formats.hpp"
#include "export/spellings.hpp"
#include "tree/leaf_outputs.hpp"
#include "tree/node_sums.hpp"

namespace hingewood::exporting {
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
  if (data::category_names(feature).empty()) return {};
  const auto pairs = [](const auto& table) {
    Json list = Json::array();
    for (const auto& [key, code] : table)
      list.push_back(
          Json::array({key, code == data::CategoryIndex::missing ? Json() : Json(code)}));
    return list;
  };
  const Spellings tables(
      data::CategoryIndex(data::category_names(feature), data::missing_words_of(schema)));
  return {{"text", pairs(tables.by_text)},
          {"value", pairs(tables.by_value)},
          {"folded", pairs(tables.by_folded)}};
}

Json describe_input(const Schema& schema, bool accepts_missing) {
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
          {"accepts_missing", accepts_missing},
          {"missing_numbers", data::numbers_among(schema.missing)},
          {"folds", std::move(folds)},
          {"columns", std::move(columns)}};
}

/// A LIBSVM file gives the kernel, and nothing else of how the model was trained.
Json known_params(const Model& model) {
  Json all = describe(model.params());
  if (model.training().has_value()) return all;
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

Json describe_functions(const SvmFunctions& svm) {
  const model::SvmModel& fitted = *svm.fitted;
  std::vector<std::vector<std::size_t>> vectors(fitted.reports().size());
  std::vector<std::vector<double>> coefficients(vectors.size());
  for (const auto& term : svm.terms) {
    vectors[term.function].push_back(term.vector);
    coefficients[term.function].push_back(term.weight);
  }
  const std::vector<Contrast> contrasts = fitted.contrasts();
  Json functions = Json::array();
  for (std::size_t index = 0; index < vectors.size(); ++index) {
    const Contrast* sides = contrasts.empty() ? nullptr : &contrasts[index];
    const Sigmoid* sigmoid = fitted.has_probabilities() ? &fitted.calibration()[index] : nullptr;
    const FitReport& report = fitted.reports()[index];
    functions.push_back(
        {{"positive", sides ? Json(sides->positive) : Json()},
         {"negative", sides && sides->negative != Contrast::rest ? Json(sides->negative) : Json()},
         {"intercept", svm.cells ? Json() : Json(fitted.intercepts()[index])},
         {"vectors", vectors[index]},
         {"coefficients", coefficients[index]},
         {"calibration",
          sigmoid ? Json({{"slope", sigmoid->slope}, {"offset", sigmoid->offset}}) : Json()},
         {"objective", report.objective},
         {"duality_gap", report.duality_gap()},
         {"converged", std::isnan(report.objective) ? Json() : Json(report.converged)}});
  }
  return functions;
}

Json describe(const KernelFunction& kernel) {
  return {{"kind", name_of(kernel.kind, {"linear", "poly", "rbf", "sigmoid", "precomputed"})},
          {"gamma", kernel.gamma},
          {"degree", kernel.degree},
          {"coef0", kernel.coef0}};
}

Json describe(const SvmFunctions::Cells& cells) {
  Json nodes = Json::array();
  for (const auto& [reach, right, plane] : cells.tree->nodes) {
    nodes.push_back({{"reach", reach},
                     {"right", right},
                     {"columns", plane.columns},
                     {"normal", plane.normal},
                     {"offset", plane.offset}});
  }
  return {{"nodes", std::move(nodes)},
          {"vector_starts", cells.vector_starts},
          {"intercepts", cells.intercepts}};
}

Json describe(const SvmFunctions& svm) {
  return {{"rule", name_of(svm.rule, {"value", "inlier", "sign", "votes", "scores", "highest",
                                      "probability"})},
          {"scheme", name_of(svm.fitted->scheme(), {"pairs", "rest"})},
          {"kernel", svm.kernel ? describe(*svm.kernel) : Json()},
          {"approximate", svm.has_landmarks || svm.cells},
          {"cells", svm.cells ? describe(*svm.cells) : Json()},
          {"vectors", describe(svm.vectors)},
          {"functions", describe_functions(svm)},
          {"background", describe(svm.fitted->background().saved)}};
}

/// One value, or else pairs of an output and its value.
Json describe_leaves(const Tree& tree) {
  Json leaves = Json::array();
  const tree::LeafOutputs outputs(tree, false, 1);
  for (std::uint32_t leaf = 0; leaf < tree.leaves.size(); ++leaf) {
    Json pairs = Json::array();
    for (const auto& [output, value] : outputs.of({.link = leaf}))
      pairs.push_back(Json::array({output, value}));
    leaves.push_back(tree.class_count == 0 && tree.more_targets.empty() ? pairs[0][1] : pairs);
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
  tree::sum_upwards(tree, [&](std::size_t node, const tree::NodeSums& sums) {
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

/// All but the last key, which holds the trees.
std::string head_of(const Model& model, bool accepts_missing, Json svm, Json isolation = {}) {
  Json targets = Json::array();
  for (const TargetInfo& target : model.targets()) {
    targets.push_back(
        {{"name", target.name},
         {"label_kind", name_of(target.label_kind, {"integer", "real", "boolean", "text"})},
         {"classes", target.classes}});
  }
  const Model::Parts& parts = model.parts();
  const data::Preparation& steps = parts.preparation;
  Json ranks = Json::array();
  for (const data::RankMap& map : steps.ranks)
    ranks.push_back({{"values", map.values}, {"scores", map.scores}});
  const Json head = {
      {"format", "hingewood-model"},
      {"version", 1},
      {"model", model_name(parts.params)},
      {"task", task_name(parts.task)},
      {"params", known_params(model)},
      {"training_rows", model.training() ? Json(model.training_rows()) : Json()},
      {"input", describe_input(parts.schema, accepts_missing)},
      {"preparation",
       {{"fills", steps.fills},
        {"centers", steps.centers},
        {"divisors", steps.divisors},
        {"ranks", std::move(ranks)}}},
      {"target_transform", model.has_log_target() ? "log" : "none"},
      {"labels", parts.labels},
      {"label_kind", name_of(parts.label_kind, {"integer", "real", "boolean", "text"})},
      {"class_weights", parts.class_weights},
      {"positive", parts.rule.positive ? Json(*parts.rule.positive) : Json()},
      {"threshold", parts.rule.threshold ? Json(*parts.rule.threshold) : Json()},
      {"costs", parts.rule.costs},
      {"targets", std::move(targets)},
      {"isolation", std::move(isolation)},
      {"svm", std::move(svm)}};
  std::string text = "{";
  for (const auto& [key, value] : head.items())
    text += fmt::format("\"{}\":{},\n", key, dump(value));
  return text;
}

}  // namespace

std::string to_json(const Model& model, const SvmFunctions& svm) {
  return head_of(model, imputes(model), describe(svm)) + "\"trees\":null}\n";
}

std::string to_json(const Model& model, const model::TreesModel& trees, const Context& context) {
  Json isolation;
  if (const auto& own = trees.forest().isolation)
    isolation = {{"usual_path", Isolation::usual_path(own->sample_size)}, {"offset", own->offset}};
  std::string text = head_of(model, /*accepts_missing=*/true, Json(), std::move(isolation));
  // One at a time, since a tree takes many times the memory of its text.
  const char* before = "\"trees\":[\n";
  for (const Tree& tree : trees.trees()) {
    context.throw_if_cancelled();
    text += std::exchange(before, ",\n") + dump(describe(tree));
  }
  text += "]}\n";
  return text;
}

std::string blend_to_json(const Model& model, std::span<const std::string> members) {
  const auto fitted = model.members();
  const bool accepts_missing = std::ranges::all_of(fitted, [](const auto& member) {
    return !member.second.trees().empty() || imputes(member.second);
  });
  std::string text = head_of(model, accepts_missing, Json()) + R"("trees":null,"members":[)";
  for (std::size_t index = 0; index < members.size(); ++index) {
    text += fmt::format(R"({}{{"weight":{},"model":{}}})", index == 0 ? "" : ",",
                        fitted[index].first, members[index]);
  }
  return text + "]}\n";
}

}  // namespace hingewood::exporting
