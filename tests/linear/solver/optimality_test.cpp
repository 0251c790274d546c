#include <fmt/core.h>
#include <gtest/gtest.h>

#include <numeric>

#include "linear/solver/solver.hpp"
#include "support/plain_linear.hpp"

namespace hingewood::linear {
namespace {

struct Formulation {
  const char* name;
  Loss loss;
  Penalty penalty = Penalty::l2;
};

class LinearOptimum : public testing::TestWithParam<Formulation> {
 protected:
  static LinearParams params(double penalty, int mode) {
    return linear_params(GetParam().loss, penalty, mode, GetParam().penalty);
  }

  static LinearCase make(LinearRecipe recipe, unsigned seed) {
    recipe.regression = LinearCase::regresses(GetParam().loss);
    return random_linear_case(recipe, seed);
  }

  /// Returns the report, having checked its objective against plain loops. A fit that `may_fail`
  /// to prove its optimum must say so.
  static FitReport proved_fit(const LinearCase& data, const LinearParams& params, bool sparse,
                              bool may_fail = false) {
    bool warned = false;
    const LinearSvm svm =
        data.fit(params, data.matrix(sparse),
                 {.on_warning = [&](std::string_view, WarningKind) { warned = true; }});
    const FitReport& report = svm.reports[0];
    EXPECT_TRUE(report.converged || may_fail)
        << "gap " << report.duality_gap() << " after " << report.iterations;
    EXPECT_EQ(report.converged, report.duality_gap() <= params.tol);
    EXPECT_NE(report.converged, warned);
    EXPECT_NEAR(data.objective(params, svm), report.objective, 1e-5 * report.objective);
    if (!params.fit_intercept) {
      EXPECT_EQ(svm.intercepts[0], 0);
    }
    return report;
  }
};

INSTANTIATE_TEST_SUITE_P(
    Losses, LinearOptimum,
    testing::Values(Formulation{"Hinge", Loss::hinge},
                    Formulation{"SquaredHinge", Loss::squared_hinge}, Formulation{"Log", Loss::log},
                    Formulation{"SquaredHingeL1", Loss::squared_hinge, Penalty::l1},
                    Formulation{"LogL1", Loss::log, Penalty::l1},
                    Formulation{"Tube", Loss::epsilon_insensitive},
                    Formulation{"SquaredTube", Loss::squared_epsilon_insensitive}),
    [](const auto& formulation) { return formulation.param.name; });

/// Of the objective, for the weights and then the intercept.
std::vector<double> subgradient(const LinearCase& data, const LinearParams& params,
                                const LinearSvm& svm) {
  const auto penalty_slope = [&](double weight) {
    return params.penalty == Penalty::l1 ? std::copysign(1, weight) : weight;
  };
  std::vector<double> slope(data.columns + 1);
  std::ranges::transform(svm.weights, slope.begin(), penalty_slope);
  const double scaling = params.intercept_scaling;
  if (params.penalized_intercept)
    slope.back() = penalty_slope(svm.intercepts[0] / scaling) / scaling;
  for (std::size_t row = 0; row < data.rows(); ++row) {
    const auto value = static_cast<double>(data.value(svm, row));
    const double target = data.targets[row];
    const double side =
        LinearCase::regresses(params.loss) ? std::copysign(1, target - value) : target;
    const double miss = std::max((side * (target - value)) - params.epsilon, 0.0);
    double size = 2 * miss;
    if (params.loss == Loss::hinge || params.loss == Loss::epsilon_insensitive) size = miss > 0;
    if (params.loss == Loss::log) size = 1 / (1 + std::exp(target * value));
    const double coefficient = params.C * data.weights[row] * side * size;
    for (std::size_t column = 0; column < data.columns; ++column)
      slope[column] -= coefficient * data.cell(row, column);
    slope.back() -= coefficient;
  }
  return slope;
}

/// The minimum by the ellipsoid method, which shares nothing with the solvers.
double slow_minimum(const LinearCase& data, const LinearParams& params) {
  const std::size_t size = data.columns + (params.fit_intercept ? 1 : 0);
  const auto order = static_cast<double>(size);
  LinearSvm svm = {std::vector<double>(data.columns), {0}, {}};
  const auto unknown = [&](std::size_t index) -> double& {
    return index < data.columns ? svm.weights[index] : svm.intercepts[0];
  };
  std::vector<std::vector<double>> axes(size, std::vector<double>(size));
  for (std::size_t index = 0; index < size; ++index) axes[index][index] = 100;
  double best = data.objective(params, svm);
  for (int step = 0; step < 1000; ++step) {
    best = std::min(best, data.objective(params, svm));
    std::vector<double> slope = subgradient(data, params, svm);
    slope.resize(size);
    // Each of `axes` is a conjugate semi-axis. The cut shortens them along one direction.
    std::vector<double> cut(size);
    std::ranges::transform(axes, cut.begin(), [&](const auto& axis) {
      return std::inner_product(slope.begin(), slope.end(), axis.begin(), 0.0);
    });
    const double length = std::sqrt(std::inner_product(cut.begin(), cut.end(), cut.begin(), 0.0));
    if (!(length > 1e-10 * best)) break;
    for (std::size_t index = 0; index < size; ++index) {
      double move = 0;
      for (std::size_t axis = 0; axis < size; ++axis)
        move += axes[axis][index] * cut[axis] / length;
      unknown(index) -= move / (order + 1);
      for (std::size_t axis = 0; axis < size; ++axis) {
        axes[axis][index] -= (1 - std::sqrt((order - 1) / (order + 1))) * move * cut[axis] / length;
        axes[axis][index] *= order / std::sqrt((order * order) - 1);
      }
    }
  }
  return best;
}

TEST_P(LinearOptimum, EqualsASlowReference) {
  unsigned seed = 0;
  for (const double penalty : {1e-6, 0.05, 1.0, 1e3, 1e10}) {
    for (const int mode : {0, 1, 2}) {
      SCOPED_TRACE(fmt::format("C {} mode {}", penalty, mode));
      const LinearCase data =
          make({.rows = 30, .columns = 3, .density = 0.7, .awkward = true}, ++seed);
      const double minimum = slow_minimum(data, params(penalty, mode));
      for (const bool sparse : {false, true}) {
        const FitReport report = proved_fit(data, params(penalty, mode), sparse);
        EXPECT_NEAR(report.objective, minimum, 1e-6 * minimum);
        EXPECT_LE(report.dual_objective, minimum * (1 + 1e-12));
      }
    }
  }
}

TEST_P(LinearOptimum, IsProvedOnDataOfEveryKind) {
  const std::vector<LinearRecipe> recipes = {
      {.rows = 12, .columns = 30},
      {.rows = 80, .columns = 6, .noise = 0},
      {.rows = 80, .columns = 8, .awkward = true, .unscaled = true},
      {.rows = 80, .columns = 8, .noise = 0, .unscaled = true},
      {.rows = 1500, .columns = 20, .awkward = true},
      {.rows = 1500, .columns = 12, .density = 0.15, .unscaled = true},
      {.rows = 100, .columns = 170, .awkward = true},
      {.rows = 60, .columns = 1700, .density = 0.02, .awkward = true},
  };
  unsigned seed = 100;
  for (const LinearRecipe& recipe : recipes) {
    for (const double penalty : {1e-6, 1.0, 1e3, 1e10}) {
      for (const int mode : {0, 1, 2}) {
        SCOPED_TRACE(
            fmt::format("recipe {} C {} mode {}", &recipe - recipes.data(), penalty, mode));
        const LinearCase data = make(recipe, ++seed);
        // The two limits that docs/linear-solvers.md states.
        const bool far_and_uncentred = recipe.unscaled && mode != 0;
        const bool wide_l1 = recipe.columns > 1536 && GetParam().penalty == Penalty::l1;
        const bool may_fail = penalty == 1e10 && (far_and_uncentred || wide_l1);
        const FitReport dense = proved_fit(data, params(penalty, mode), false, may_fail);
        const FitReport sparse = proved_fit(data, params(penalty, mode), true, may_fail);
        EXPECT_LE(dense.dual_objective, sparse.objective * (1 + 1e-7));
        EXPECT_LE(sparse.dual_objective, dense.objective * (1 + 1e-7));
      }
    }
  }
}

TEST_P(LinearOptimum, TreatsWeightsAsRepeatedRows) {
  LinearCase weighted = make({.rows = 24, .columns = 4}, 7);
  LinearCase repeated = {weighted.columns, {}, {}};
  for (std::size_t row = 0; row < weighted.rows(); ++row) {
    weighted.weights[row] = static_cast<double>(row % 4);
    for (std::size_t copy = 0; copy < row % 4; ++copy) {
      for (std::size_t column = 0; column < 4; ++column)
        repeated.cells.push_back(weighted.cell(row, column));
      repeated.targets.push_back(weighted.targets[row]);
      repeated.weights.push_back(1);
    }
  }
  const LinearSvm once = weighted.fit(params(1, 0));
  const LinearSvm often = repeated.fit(params(1, 0));
  for (std::size_t row = 0; row < weighted.rows(); ++row)
    EXPECT_NEAR(weighted.value(once, row), weighted.value(often, row), 1e-7);
}

TEST_P(LinearOptimum, HasTheSameBitsOnAnyThreads) {
  for (const LinearRecipe recipe : {LinearRecipe{20'000, 12}, LinearRecipe{300, 1600, 0.2}}) {
    const LinearCase data = make(recipe, 8);
    const LinearSvm one = data.fit(params(0.02, 0), data.matrix(), {.threads = 1});
    const LinearSvm two = data.fit(params(0.02, 0), data.matrix(), {.threads = 2});
    EXPECT_EQ(one.weights, two.weights);
    EXPECT_EQ(one.intercepts, two.intercepts);
  }
}

TEST_P(LinearOptimum, ResumesFromAnEarlyStop) {
  const LinearCase data = make({.rows = 3000, .columns = 10, .noise = 0.2}, 9);
  LinearParams brief = params(10, 0);
  brief.max_iter = 1;
  int warnings = 0;
  const Context context = {.on_warning = [&](std::string_view, WarningKind) { ++warnings; }};
  const LinearSvm rough = data.fit(brief, data.matrix(), context);
  EXPECT_FALSE(rough.reports[0].converged);
  EXPECT_EQ(rough.reports[0].iterations, 1);
  EXPECT_NEAR(data.objective(brief, rough) / rough.reports[0].objective, 1, 1e-9);

  const LinearSvm finished = data.fit(params(10, 0), data.matrix(), context, &rough);
  EXPECT_TRUE(finished.reports[0].converged);
  EXPECT_LE(rough.reports[0].dual_objective, finished.reports[0].objective);
  EXPECT_EQ(warnings, 1);
  const LinearSvm again = data.fit(brief, data.matrix(), {}, &finished);
  EXPECT_LE(again.reports[0].objective, finished.reports[0].objective * (1 + 1e-12));
}

TEST(LinearDual, BoundsTheObjectiveInPlainLoops) {
  for (const bool regression : {false, true}) {
    for (const LinearRecipe shape : {LinearRecipe{2000, 15}, LinearRecipe{200, 1600, 0.02}}) {
      const LinearCase data =
          random_linear_case({shape.rows, shape.columns, shape.density, 1, regression}, 10);
      const LinearParams params = {.C = 0.1,
                                   .loss = regression ? Loss::epsilon_insensitive : Loss::hinge,
                                   .epsilon = regression ? 0.2 : 0,
                                   .tol = 1e-7};
      const Matrix matrix = data.matrix();
      const auto rows = first_rows(data.rows());
      const Context context;
      const Design design(matrix, rows, Intercept(), context);
      LinearProblem problem = {.design = &design,
                               .shape = Shape::hinge,
                               .targets = data.targets,
                               .epsilon = params.epsilon,
                               .has_margin = !regression};
      for (const double target : data.targets) {
        problem.below.push_back(regression || target < 0 ? double{params.C} : 0);
        problem.above.push_back(regression || target > 0 ? double{params.C} : 0);
      }
      if (regression) centre_targets(problem);
      const Deadline deadline;
      const auto point =
          LinearSolver(design)
              .solve(problem, {params.tol, 1000, 0, &deadline, &context, [](double) {}}, {})
              .best.coefficients;
      double bound = 0;
      std::vector<double> sums(data.columns);
      for (const std::size_t row : rows) {
        EXPECT_TRUE(-problem.below[row] <= point[row] && point[row] <= problem.above[row]);
        bound += (data.targets[row] * point[row]) - (params.epsilon * std::abs(point[row]));
        for (std::size_t column = 0; column < data.columns; ++column)
          sums[column] += point[row] * data.cell(row, column);
      }
      for (const double sum : sums) bound -= sum * sum / 2;
      EXPECT_NEAR(std::reduce(point.begin(), point.end()), 0, 1e-3);
      EXPECT_NEAR(bound / data.objective(params, data.fit(params)), 1, 1e-5);
    }
  }
}

}  // namespace
}  // namespace hingewood::linear
