#include <cmath>

#include "support/files.hpp"

namespace hingewood::model {
namespace {

using testing::HasSubstr;

TEST(Params, TextIsParsedAsAFlagsIs) {
  Params params;
  set_param(params, "C", "1e2");
  set_param(params, "gamma", "0.5");
  set_param(params, "shrinking", "false");
  set_param(params, "precision", "double");
  set_param(params, "class_weight", "<=50K=1.5,a,b=2");
  const auto& svm = std::get<SvmParams>(params);
  EXPECT_EQ(svm.C, 100);
  EXPECT_EQ(svm.gamma.value, 0.5);
  EXPECT_FALSE(svm.shrinking);
  EXPECT_EQ(svm.precision, Precision::double_);
  EXPECT_EQ(svm.class_weight.by_label, (LabelWeights{{"<=50K", 1.5}, {"a,b", 2}}));
}

TEST(Params, CIsAutomaticUntilItIsGiven) {
  SvmParams params;
  EXPECT_EQ(to_text(describe_params(params).front().value), "auto");
  params.C = 1;
  EXPECT_EQ(to_text(describe_params(params).front().value), "1");
  EXPECT_TRUE(describe_params(params).front().is_default);
  params.C = 10;
  EXPECT_FALSE(describe_params(params).front().is_default);
}

TEST(Params, EveryValueComesBackFromItsDescriptionAndItsText) {
  const Params changed = SvmParams{.C = INFINITY,
                                   .kernel = Kernel::poly,
                                   .degree = 2,
                                   .gamma = Gamma::Rule::automatic,
                                   .nu = 0.25,
                                   .class_weight = {.by_label = {{"x", 2}}},
                                   .probability = true,
                                   .max_iter = 9,
                                   .time_limit = 3,
                                   .scale = Scaling::range,
                                   .impute = false};
  for (const auto& [from, to] : {std::pair(Params(), changed), std::pair(changed, Params())}) {
    Params by_value = from;
    Params by_text = from;
    const auto lines = describe_params(to);
    for (std::size_t index = 0; index < lines.size(); ++index) {
      set_param(by_value, lines[index].name, lines[index].value);
      set_param(by_text, lines[index].name, to_text(lines[index].value));
      EXPECT_TRUE(describe_params(by_value)[index].value == lines[index].value)
          << lines[index].name;
      EXPECT_TRUE(describe_params(by_text)[index].value == lines[index].value) << lines[index].name;
    }
  }
}

TEST(Params, AValueOutOfRangeIsRefusedByName) {
  const std::vector<std::pair<std::string, std::string>> cases = {{"C", "0"},
                                                                  {"C", "-inf"},
                                                                  {"nu", "0"},
                                                                  {"nu", "1.5"},
                                                                  {"epsilon", "-1"},
                                                                  {"C", "nan"},
                                                                  {"C", "1x"},
                                                                  {"gamma", "-1"},
                                                                  {"degree", "2.5"},
                                                                  {"degree", "4294967298"},
                                                                  {"kernel", "cubic"},
                                                                  {"max_iter", "-2"},
                                                                  {"time_limit", "0"},
                                                                  {"impute", "2"},
                                                                  {"class_weight", "a=-1"},
                                                                  {"class_weight", "a"},
                                                                  {"class_weight", "a=1,a=2"}};
  for (const auto& entry : cases) {
    Params params;
    EXPECT_THAT(error_of<ParameterError>([&] { set_param(params, entry.first, entry.second); }),
                HasSubstr(entry.first + " is '" + entry.second + "'; it must be"));
  }
}

TEST(Params, StructsAndNamesAreCheckedToo) {
  Params params;
  EXPECT_THROW(validate(SvmParams{.tol = std::nan("")}), ParameterError);
  EXPECT_THROW(validate(SvmParams{.class_weight = {true, {{"a", 1}}}}), ParameterError);
  EXPECT_THAT(error_of([&] { set_param(params, "max_depth", "3"); }),
              HasSubstr("no parameter 'max_depth'"));
  EXPECT_THAT(error_of([] { return default_params("net"); }), HasSubstr("'net' is not available"));
}

std::string reference_page() {
  std::string page =
      "# Parameters\n\n"
      "A name is the same in Python and C++. Its flag has dashes: `cache_size` is `--cache-size`.\n"
      "These are the defaults of the command and of `train`; Python's estimators start from\n"
      "`scale=\"none\"` and `impute=False`. [Preparation](preparation.md) explains both. Python's "
      "trees and\n"
      "forests start from scikit-learn's defaults. A whole number is a count, and one with a\n"
      "decimal point a share.\n";
  for (const std::string& model : model_names()) {
    page += "\n## " + model + "\n\n| Name | Default | Values | Meaning |\n|---|---|---|---|\n";
    for (const ParamInfo& line : describe_params(default_params(model))) {
      page += "| `" + line.name + "` | `" + to_text(line.value) + "` | " + line.allowed + " | " +
              line.help + " |\n";
    }
  }
  return page + "\n<!-- Generated from the parameter tables by tests/model/params_test.cpp. -->\n";
}

TEST(Params, TheReferencePageIsCurrent) {
  const auto path = std::filesystem::path(HINGEWOOD_SOURCE_DIR) / "docs/parameters.md";
  if (std::getenv("HINGEWOOD_UPDATE_DOCS") != nullptr) std::ofstream(path) << reference_page();
  EXPECT_EQ(file_content(path), reference_page()) << "run again with HINGEWOOD_UPDATE_DOCS=1";
}

}  // namespace
}  // namespace hingewood::model
