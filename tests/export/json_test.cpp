// The JSON export, evaluated as docs/export-json.md describes it.

#include <nlohmann/json.hpp>

#include "support/sample_rows.hpp"

namespace hingewood {
namespace {

using Json = nlohmann::json;
using testing::DoubleNear;
using testing::Pointwise;

double kernel_value(const Json& svm, std::size_t vector, const Numbers& row) {
  double product = 0;
  double distance = 0;
  for (std::size_t column = 0; column < row.size(); ++column) {
    const double cell = svm["vectors"]["values"][(vector * row.size()) + column];
    product += cell * row[column];
    distance += (cell - row[column]) * (cell - row[column]);
  }
  const Json& kernel = svm["kernel"];
  if (kernel.is_null()) return product;
  const double gamma = kernel["gamma"];
  if (kernel["kind"] == "rbf") return std::exp(-gamma * distance);
  const double inner = (gamma * product) + kernel["coef0"].get<double>();
  return kernel["kind"] == "poly" ? std::pow(inner, kernel["degree"].get<int>()) : std::tanh(inner);
}

Numbers svm_outputs(const Json& model, Numbers row) {
  const Numbers fills = model["preparation"]["fills"];
  const Numbers centers = model["preparation"]["centers"];
  const Numbers divisors = model["preparation"]["divisors"];
  for (std::size_t column = 0; column < row.size(); ++column) {
    if (std::isnan(row[column])) row[column] = fills.at(column);
    if (!centers.empty()) row[column] -= centers[column];
    if (!divisors.empty()) row[column] /= divisors[column];
  }
  Numbers values;
  for (const Json& function : model["svm"]["functions"]) {
    double& sum = values.emplace_back(function["intercept"].get<double>());
    for (std::size_t term = 0; term < function["vectors"].size(); ++term) {
      sum += function["coefficients"][term].get<double>() *
             kernel_value(model["svm"], function["vectors"][term], row);
    }
  }
  return values;
}

Numbers tree_outputs(const Json& model, const Numbers& row) {
  Numbers means(std::max<std::size_t>(model["labels"].size(), 1));
  const auto count = static_cast<double>(model["trees"].size());
  for (const Json& tree : model["trees"]) {
    std::size_t node = 0;
    while (tree["column"][node] != -1) {
      const double cell = row[tree["column"][node].get<std::size_t>()];
      const bool left = std::isnan(cell) ? tree["missing_left"][node].get<bool>()
                                         : cell <= tree["threshold"][node].get<double>();
      node = tree[left ? "left" : "right"][node];
    }
    const Json& value = tree["value"][node];
    for (const Json& pair : value.is_array() ? value : Json::array({Json::array({0, value})}))
      means[pair[0].get<std::size_t>()] += pair[1].get<double>() / count;
  }
  return means;
}

TEST(JsonExport, GivesTheOutputsOfEveryKind) {
  const SampleRows rows(80);
  SampleRows others(10, 3, 2);
  others.cells[3] = std::nan("");
  std::vector<Params> kinds = every_kind();
  for (const Kernel kernel : {Kernel::linear, Kernel::poly, Kernel::sigmoid})
    kinds.emplace_back(precise_svm(kernel));
  kinds.emplace_back(SvmParams{.scale = Scaling::standard, .n_landmarks = 10});
  for (const Params& params : kinds) {
    for (const int classes : {0, 2, 3}) {
      const Model model = rows.fit(params, classes);
      const Json json = Json::parse(export_model(model, ExportFormat::json));
      SCOPED_TRACE(json["params"].dump() + ", classes: " + std::to_string(classes));
      EXPECT_EQ(json["model"].get<std::string>(), model_name(params));
      EXPECT_EQ(json["input"]["accepts_missing"], true);
      for (std::size_t row = 0; row < others.rows(); ++row) {
        const Numbers cells = others.row(row);
        EXPECT_THAT(
            json["svm"].is_null() ? tree_outputs(json, cells) : svm_outputs(json, cells),
            Pointwise(DoubleNear(1e-4), outputs(model, others.table(cells), Decisions::pairwise)));
      }
    }
  }
}

TEST(JsonExport, SaysHowAnSvmDecides) {
  const SampleRows rows(80);
  const auto svm = [&](const Params& params, int classes) {
    return Json::parse(export_model(rows.fit(params, classes), ExportFormat::json))["svm"];
  };
  EXPECT_EQ(svm(SvmParams(), 0)["rule"], "value");
  EXPECT_EQ(svm(SvmParams(), 2)["rule"], "sign");
  EXPECT_EQ(svm(SvmParams(), 3)["rule"], "votes");
  EXPECT_EQ(svm(SvmParams{.break_ties = true}, 3)["rule"], "scores");
  EXPECT_EQ(svm(LinearParams(), 3)["rule"], "highest");
  EXPECT_EQ(svm(LinearParams{.probability = true}, 2)["rule"], "probability");
  EXPECT_EQ(svm(SvmParams(), 2)["approximate"], false);
  EXPECT_EQ(svm(SvmParams{.n_landmarks = 10}, 2)["approximate"], true);
}

}  // namespace
}  // namespace hingewood
