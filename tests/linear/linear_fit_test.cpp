#include <gmock/gmock.h>

#include <limits>

#include "support/plain_linear.hpp"

namespace hingewood::linear {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;
using testing::ThrowsMessage;

constexpr double infinity = std::numeric_limits<double>::infinity();

void expect_model(const LinearSvm& svm, const std::vector<double>& weights, double intercept) {
  EXPECT_THAT(svm.weights, Pointwise(DoubleNear(1e-8), weights));
  EXPECT_NEAR(svm.intercepts[0], intercept, 1e-7);
  EXPECT_TRUE(svm.reports[0].converged);
}

TEST(LinearFit, FindsTheHardMargin) {
  const LinearCase data = {2, {0, 0, 2, 0, 0, 2}, {-1, 1, 1}};
  for (const Loss loss : {Loss::hinge, Loss::squared_hinge}) {
    for (const double penalty : {1e10, infinity}) {
      const LinearSvm svm = data.fit({.C = penalty, .loss = loss});
      expect_model(svm, {1, 1}, -1);
      EXPECT_NEAR(svm.reports[0].margin, std::sqrt(0.5), 1e-8);
      EXPECT_EQ(svm.reports[0].counts.on_margin, 3);
    }
  }
}

TEST(LinearFit, TellsSeparableRowsFromOthers) {
  const auto refusal =
      ThrowsMessage<Error>(AllOf(HasSubstr("not separable"), HasSubstr("finite C")));
  EXPECT_THAT(([] { return LinearCase{1, {0, 1, 2}, {-1, 1, -1}}.fit({.C = infinity}); }), refusal);
  EXPECT_THAT(([] { return LinearCase{1, {0, 0, 1}, {-1, 1, 1}}.fit({.C = infinity}); }), refusal);
  EXPECT_THAT(
      ([] { return LinearCase{1, {1, 2}, {-1, 1}}.fit({.C = infinity, .fit_intercept = false}); }),
      refusal);
  EXPECT_NEAR((LinearCase{1, {-1, 0, 1e-7, 1}, {-1, -1, 1, 1}}.fit({.C = infinity}).weights[0]),
              2e7, 1);
  unsigned seed = 0;
  for (LinearRecipe recipe :
       {LinearRecipe{60, 4}, LinearRecipe{3000, 20}, LinearRecipe{150, 1600, 0.02}}) {
    for (const bool unscaled : {false, true}) {
      SCOPED_TRACE(++seed);
      recipe.noise = 0;
      recipe.unscaled = unscaled;
      LinearCase data = random_linear_case(recipe, seed);
      const LinearSvm svm = data.fit({.C = infinity});
      EXPECT_TRUE(svm.reports[0].converged);
      for (std::size_t row = 0; row < data.rows(); ++row)
        EXPECT_GE(data.targets[row] * data.value(svm, row), 1);
      EXPECT_NEAR(data.fit({.C = 1e10, .loss = Loss::hinge}).reports[0].objective /
                      svm.reports[0].objective,
                  1, 2e-4);

      std::copy_n(data.cells.begin(), data.columns, data.cells.end() - std::ssize(svm.weights));
      data.targets.back() = -data.targets.front();
      EXPECT_THAT([&] { return data.fit({.C = infinity}); }, refusal);
    }
  }
}

TEST(LinearFit, IsExactOnHandfulsOfRows) {
  expect_model(LinearCase{1, {0, 1, 2}, {-1, 1, -1}}.fit({.C = 1e10, .loss = Loss::hinge}), {0},
               -1);
  const LinearCase far = {1, {100, 101, 103, 104}, {-1, -1, 1, 1}};
  expect_model(far.fit({.loss = Loss::hinge}), {1}, -102);
  expect_model(far.fit({}), {0.8}, -81.6);
  for (const double shift : {1e4, 1e6}) {
    const LinearCase data = {1, {shift, shift + 1, shift + 2, shift + 3}, {-1, -1, 1, 1}};
    for (const bool sparse : {false, true}) {
      const LinearSvm svm = data.fit({.C = 10, .loss = Loss::hinge}, data.matrix(sparse));
      for (std::size_t row = 0; row < 4; ++row)
        EXPECT_NEAR(data.value(svm, row), (2.0 * row) - 3, 1e-7);
    }
  }
  // Every intercept from -1 to 0.99 is as good.
  expect_model(LinearCase{1, {0, 1}, {-1, 1}}.fit({.C = 0.01, .loss = Loss::hinge}), {0.01},
               -0.005);
  expect_model(LinearCase{1, {0, 0, 0}, {-1, 1, 1}}.fit({.loss = Loss::log}), {0}, std::log(2));
  expect_model(LinearCase{1, {0, 1, 2}, {5, 5, 5.5}}.fit(
                   {.loss = Loss::epsilon_insensitive, .epsilon = 0.3}),
               {0}, 5.25);
  expect_model(LinearCase{1, {0, 1, 2}, {1e8, 1e8 + 2, 1e8 + 4}}.fit(
                   {.C = 100, .loss = Loss::epsilon_insensitive}),
               {2}, 1e8);
}

TEST(LinearFit, ReadsEveryLayoutAlike) {
  for (const double density : {0.05, 1.0}) {
    LinearCase data = random_linear_case({.rows = 70, .columns = 19, .density = density}, 3);
    std::vector<std::uint8_t> bytes;
    std::vector<float> by_column(data.cells.size());
    for (std::size_t index = 0; index < data.cells.size(); ++index) {
      data.cells[index] = std::round(100 + (10 * data.cells[index]));
      bytes.push_back(static_cast<std::uint8_t>(data.cells[index]));
      by_column[(index % 19 * 70) + (index / 19)] = bytes.back();
    }
    const LinearSvm expected = data.fit({});
    for (const Matrix& matrix : {data.matrix(true), Matrix::dense(bytes, 70, 19),
                                 Matrix(DenseView<float>{by_column.data(), 70, 19, 1, 70})}) {
      const LinearSvm svm = data.fit({}, matrix);
      std::vector<double> values(70);
      linear_decision_values(svm, matrix, values, {});
      for (std::size_t row = 0; row < 70; ++row)
        EXPECT_NEAR(values[row], data.value(expected, row), 1e-6);
    }
  }
}

TEST(LinearFit, FitsEachClassAgainstTheRest) {
  LinearCase data = random_linear_case({.rows = 60, .columns = 3}, 4);
  const std::vector<std::string> labels = {"a", "b", "c", "d"};
  const std::vector<double> factors = {1, 0, 3, 1};
  std::vector<std::int32_t> classes(60);
  for (std::size_t row = 0; row < 60; ++row) {
    classes[row] = (data.cell(row, 0) > 0 ? 2 : 0) + (data.targets[row] > 0 ? 1 : 0);
    data.weights[row] = factors[classes[row]];
  }
  std::vector<double> progress;
  const LinearSvm svm = fit_linear_classifier(
      data.matrix(), {labels, classes, {}}, {.class_weight = {.by_label = {{"b", 0}, {"c", 3}}}},
      nullptr, {.on_progress = [&](double fraction) { progress.push_back(fraction); }});
  EXPECT_TRUE(std::ranges::is_sorted(progress));
  EXPECT_NEAR(progress.back(), 1, 1e-12);
  std::vector<double> values(60 * 4);
  linear_decision_values(svm, data.matrix(), values, {});
  for (const std::int32_t label : {0, 2, 3}) {
    for (std::size_t row = 0; row < 60; ++row) data.targets[row] = classes[row] == label ? 1 : -1;
    const LinearSvm alone = data.fit({});
    for (std::size_t row = 0; row < 60; ++row) {
      EXPECT_NEAR(values[(row * 4) + label], data.value(alone, row), 1e-9);
      EXPECT_LT(values[(row * 4) + 1], values[(row * 4) + label]);
    }
  }
}

TEST(LinearFit, StopsAtTheTimeLimitOrWhenCancelled) {
  const LinearCase data = random_linear_case({.rows = 3000, .columns = 10}, 5);
  std::string warning;
  const LinearSvm svm =
      data.fit({.loss = Loss::hinge, .time_limit = 1e-9}, data.matrix(),
               {.on_warning = [&](std::string_view text, WarningKind) { warning = text; }});
  EXPECT_FALSE(svm.reports[0].converged);
  EXPECT_LT(svm.reports[0].objective, 3000);
  EXPECT_THAT(warning, HasSubstr("time_limit"));
  const std::atomic<bool> cancel = true;
  EXPECT_THROW(std::ignore = data.fit({}, data.matrix(), {.cancel = &cancel}), Cancelled);
}

TEST(LinearFit, RefusesWhatHasNoMeaning) {
  const LinearCase data = {1, {0, 1}, {-1, 1}};
  const std::vector<std::pair<LinearParams, std::string>> refusals = {
      {{.loss = Loss::hinge, .penalty = Penalty::l1}, "penalty l1"},
      {{.loss = Loss::epsilon_insensitive, .penalty = Penalty::l1}, "penalty l1"},
      {{.C = infinity, .loss = Loss::log}, "loss log"},
      {{.C = infinity, .penalty = Penalty::l1}, "penalty l1"},
      {{.C = infinity, .loss = Loss::epsilon_insensitive}, "C=inf"},
      {{.epsilon = 1}, "epsilon"},
      {{.intercept_scaling = 2}, "intercept_scaling"},
      {{.fit_intercept = false, .penalized_intercept = true}, "penalized_intercept"},
  };
  for (const auto& refusal : refusals) {
    EXPECT_THAT([&] { return data.fit(refusal.first); },
                ThrowsMessage<ParameterError>(HasSubstr(refusal.second)));
  }
  EXPECT_THAT(([] { return LinearCase{1, {0, 1}, {-1, 1}, {0, 1}}.fit({}); }),
              ThrowsMessage<Error>(HasSubstr("two classes")));
  EXPECT_THAT(([] { return LinearCase{1, {0, 1e200}, {-1, 1}}.fit({}); }),
              ThrowsMessage<Error>(HasSubstr("too large")));
}

}  // namespace
}  // namespace hingewood::linear
