#include "linear/summed/summed_fit.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "linear/summed/round_sums.hpp"
#include "support/plain_linear.hpp"

namespace hingewood::linear {
namespace {

/// From three parts, one of them empty, through the encoding that another machine would get.
LinearSvm fit_in_parts(const LinearCase& data, const LinearParams& params, bool sparse,
                       const LinearSvm& start = {}) {
  const bool regresses = LinearCase::regresses(params.loss);
  std::vector<std::int32_t> classes;
  classes.reserve(data.rows());
  for (const double target : data.targets) classes.push_back(target > 0);
  const Context context;
  SummedFit fit(
      {.params = params,
       .columns = data.columns,
       .labels = regresses ? std::vector<std::string>() : std::vector<std::string>{"no", "yes"},
       .is_sparse = sparse,
       .start = start},
      context);
  const Matrix matrix = data.matrix(sparse);
  const std::vector<std::size_t> cuts = {0, data.rows() / 3, data.rows() / 3, data.rows()};
  while (!fit.is_done()) {
    const Round round = decode_round(encode_round(fit.round()));
    std::vector<double> total;
    for (std::size_t index = 0; index + 1 < cuts.size(); ++index) {
      const auto own = [&](const auto& all) {
        return std::span(all).subspan(cuts[index], cuts[index + 1] - cuts[index]);
      };
      const MatrixRows source(matrix.slice(cuts[index], cuts[index + 1]));
      RowPart part = {.source = &source, .weights = own(data.weights), .first_row = cuts[index]};
      if (regresses) part.values = own(data.targets);
      if (!regresses) part.classes = own(classes);
      const std::vector<double> sums = sum_round(round, part, context);
      total.resize(sums.size());
      add_scaled(total, 1, sums);
    }
    fit.tell(total);
  }
  return fit.finish();
}

class SummedOptimum : public testing::TestWithParam<Loss> {
 protected:
  static void expect_the_optimum(LinearRecipe recipe, double penalty, int mode) {
    SCOPED_TRACE(fmt::format("{} x {}, C {}, mode {}, awkward {}, unscaled {}", recipe.rows,
                             recipe.columns, penalty, mode, recipe.awkward, recipe.unscaled));
    recipe.regression = LinearCase::regresses(GetParam());
    const LinearCase data = random_linear_case(recipe, 1);
    const LinearParams params = linear_params(GetParam(), penalty, mode);
    const LinearSvm svm = fit_in_parts(data, params, recipe.density < 1);
    const FitReport& report = svm.reports[0];
    const FitReport whole = data.fit(params).reports[0];
    EXPECT_TRUE(report.converged) << report.duality_gap() << " after " << report.iterations;
    EXPECT_NEAR(data.objective(params, svm), report.objective, 1e-6 * report.objective);
    EXPECT_NEAR(report.objective, whole.objective, 1.001e-4 * whole.objective);
    EXPECT_LE(report.dual_objective, whole.objective * (1 + 1e-9));
  }
};

INSTANTIATE_TEST_SUITE_P(Losses, SummedOptimum,
                         testing::Values(Loss::hinge, Loss::squared_hinge, Loss::log,
                                         Loss::epsilon_insensitive,
                                         Loss::squared_epsilon_insensitive));

TEST_P(SummedOptimum, EqualsThatOfTheRowsInOnePlace) {
  for (const double penalty : {1e-3, 1.0, 1e3, 1e6}) {
    for (const int mode : {0, 1, 2}) {
      expect_the_optimum({.rows = 12, .columns = 2}, penalty, mode);
      expect_the_optimum({.rows = 60, .columns = 90}, penalty, mode);
      expect_the_optimum({.rows = 300, .columns = 6, .noise = 0}, penalty, mode);
      expect_the_optimum({.rows = 400, .columns = 12, .awkward = true}, penalty, mode);
      expect_the_optimum({.rows = 300, .columns = 40, .density = 0.1}, penalty, mode);
    }
  }
}

TEST_P(SummedOptimum, HoldsOnUnscaledColumns) {
  for (const double penalty : {1e-2, 1.0, 100.0})
    expect_the_optimum({.rows = 400, .columns = 8, .unscaled = true}, penalty, 0);
}

TEST_P(SummedOptimum, HoldsWithHessianProducts) {
  for (const int mode : {0, 1})
    expect_the_optimum({.rows = 150, .columns = 2100, .density = 0.01}, 1, mode);
}

TEST_P(SummedOptimum, HoldsWithSampledHessians) {
  expect_the_optimum({.rows = 5000, .columns = 270}, 1, 0);
}

TEST(SummedFit, AWarmStartSavesSteps) {
  const LinearCase data = random_linear_case({.rows = 500, .columns = 10}, 2);
  const LinearParams params = {.loss = Loss::squared_hinge};
  const LinearSvm cold = fit_in_parts(data, params, false);
  EXPECT_GT(cold.reports[0].iterations, 2);
  EXPECT_EQ(fit_in_parts(data, params, false, cold).reports[0].iterations, 0);
}

TEST(SummedFit, RefusesADamagedRound) {
  const Context context;
  SummedFit fit({.params = {}, .columns = 3}, context);
  std::vector<double> numbers = encode_round(fit.round());
  numbers.pop_back();
  EXPECT_THROW(decode_round(numbers), Error);
  EXPECT_THROW(fit.tell(std::vector<double>(1)), Error);
}

}  // namespace
}  // namespace hingewood::linear
