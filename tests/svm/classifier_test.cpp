#include "svm/classifier.hpp"

#include "support/every_target.hpp"
#include "support/files.hpp"
#include "support/plain_svm.hpp"
#include "svm/predict/kernel_predictor.hpp"

namespace hingewood::svm {
namespace {

KernelSvm fit(const Matrix& rows, const std::vector<std::int32_t>& classes, const SvmParams& params,
              const Context& context = {}) {
  const auto names = class_names(std::ranges::max(classes) + 1);
  return fit_kernel_classifier(rows, {names, classes, {}}, params, nullptr, context);
}

Numbers decide(const KernelSvm& svm, const Matrix& rows, const Context& context = {}) {
  Numbers values(rows.rows() * svm.intercepts.size());
  KernelPredictor(svm).decision_values(rows, values, context);
  return values;
}

/// Checks feasibility, both objectives, the gap and prediction from the definitions.
void expect_proven_optimum(const Points& points, const Matrix& matrix, const SvmParams& params) {
  const auto classes = noisy_classes(points, 2, 1);
  const KernelSvm svm = fit(matrix, classes, params);
  const Numbers predicted = decide(svm, matrix);
  Numbers values(points.size());
  double slack = 0;
  for (std::size_t row = 0; row < points.size(); ++row) {
    values[row] = plain_decision(svm, points, points[row]);
    ASSERT_NEAR(predicted[row], values[row], params.tol);
    slack += std::max(0.0, 1 - (classes[row] == 1 ? values[row] : -values[row]));
  }
  double balance = 0;
  double alpha_sum = 0;
  double squared_norm = 0;
  for (std::size_t vector = 0; vector < svm.support.size(); ++vector) {
    const double coefficient = svm.coefficients[vector];
    const double alpha = classes[svm.support[vector]] == 1 ? coefficient : -coefficient;
    ASSERT_TRUE(alpha > 0 && alpha <= params.C);
    balance += coefficient;
    alpha_sum += alpha;
    squared_norm += coefficient * (values[svm.support[vector]] - svm.intercepts[0]);
  }
  const double primal = (squared_norm / 2) + (params.C * slack);
  const double dual = alpha_sum - (squared_norm / 2);
  EXPECT_NEAR(balance, 0, 1e-12 * alpha_sum);
  EXPECT_TRUE(svm.reports[0].converged);
  EXPECT_LE((primal - dual) / primal, params.tol);
  // The reported gap has to cover the error of single precision too.
  const FitReport& report = svm.reports[0];
  EXPECT_LE(report.dual_objective, dual * (1 + 1e-12));
  EXPECT_NEAR(report.objective, primal, (report.duality_gap() + 1e-12) * primal);
  EXPECT_LE(report.duality_gap(), params.tol);
}

class Classifier : public EveryTarget {};
HINGEWOOD_TEST_ON_EVERY_TARGET(Classifier);

TEST_P(Classifier, ProvesItsOptimumForEveryKernelAndFormat) {
  for (const Kernel kernel : {Kernel::linear, Kernel::poly, Kernel::rbf}) {
    const SvmParams params = {.C = 2, .kernel = kernel, .degree = 2, .coef0 = 1};
    for (const std::size_t rows : {60, 500, 600}) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(kernel) << ", " << rows << " rows");
      const Points narrow = random_points(rows, 4, Cells::normal, 1);
      expect_proven_optimum(narrow, dense_matrix<float>(narrow), params);
      const Points sparse = random_points(rows, 30, Cells::mostly_zero, 2);
      expect_proven_optimum(sparse, sparse_matrix(sparse), params);
      const Points pixels = random_points(rows, 120, Cells::pixels, 3);
      expect_proven_optimum(pixels, dense_matrix<float>(pixels), params);
    }
  }
}

TEST(LargeClassifier, ProvesItsOptimumFromRegionsAndWithoutShrinking) {
  const Points points = random_points(6500, 2, Cells::normal, 4);
  expect_proven_optimum(points, dense_matrix(points), {.gamma = 2});
  const Points fewer(points.begin(), points.begin() + 1500);
  expect_proven_optimum(fewer, dense_matrix(fewer), {.C = 30, .shrinking = false});
}

TEST(LargeClassifier, MovesToDoubleWhenSingleIsTooShort) {
  const Points points = random_points(900, 3, Cells::normal, 5);
  const auto classes = noisy_classes(points, 2, 1);
  EXPECT_FALSE(fit(dense_matrix(points), classes, {}).needs_double);
  EXPECT_TRUE(fit(dense_matrix(points), classes, {.tol = 1e-8}).needs_double);
  EXPECT_TRUE(fit(dense_matrix(points), classes, {.precision = Precision::double_}).needs_double);
  expect_proven_optimum(points, dense_matrix(points), {.tol = 1e-8});
}

TEST(LargeClassifier, BitsDependOnNeitherThreadsNorCache) {
  for (const auto& [points, class_count] : {std::pair(random_points(7000, 3, Cells::normal, 6), 2),
                                            {random_points(1800, 80, Cells::normal, 7), 3},
                                            {random_points(900, 80, Cells::normal, 8), 6}}) {
    const Matrix matrix = dense_matrix<float>(points);
    const auto classes = noisy_classes(points, class_count, 2);
    const KernelSvm one = fit(matrix, classes, {.C = 3}, {.threads = 1});
    for (const double cache_size : {0.01, 1.0, 200.0}) {
      const KernelSvm two =
          fit(matrix, classes, {.C = 3, .cache_size = cache_size}, {.threads = 2});
      EXPECT_EQ(one.coefficients, two.coefficients);
      EXPECT_EQ(one.intercepts, two.intercepts);
    }
    EXPECT_EQ(decide(one, matrix, {.threads = 1}), decide(one, matrix, {.threads = 2}));
  }
}

TEST(Prediction, ARowDoesNotDependOnItsBatch) {
  const Points points = random_points(600, 50, Cells::pixels, 8);
  const KernelSvm svm = fit(dense_matrix(points), noisy_classes(points, 2, 3), {});
  Points queries = random_points(150, 50, Cells::pixels, 9);
  queries[3][7] = 0.123456;  // Off the lattice.
  queries[70][0] = 1e30;     // Its square is beyond a float.
  const Matrix matrix = dense_matrix(queries);
  const Numbers together = decide(svm, matrix);
  for (std::size_t row = 0; row < queries.size(); ++row) {
    EXPECT_EQ(decide(svm, matrix.slice(row, row + 1))[0], together[row]);
    EXPECT_NEAR(together[row], plain_decision(svm, points, queries[row]), 1e-4);
  }
}

TEST(Prediction, ColumnsThatNoSupportVectorHasStillCount) {
  Points points = random_points(80, 12, Cells::mostly_zero, 10);
  for (Point& point : points) point[5] = 0;
  constexpr std::size_t spacing = 1'000'000'000;
  const Points queries = random_points(40, 12, Cells::mostly_zero, 11);
  for (const Kernel kernel : {Kernel::rbf, Kernel::linear}) {
    const KernelSvm svm = fit(sparse_matrix(points, spacing), noisy_classes(points, 2, 4),
                              {.kernel = kernel, .gamma = 0.3});
    const Numbers values = decide(svm, sparse_matrix(queries, spacing));
    for (std::size_t row = 0; row < queries.size(); ++row) {
      EXPECT_NEAR(values[row], plain_decision(svm, points, queries[row]), 1e-10);
    }
  }
}

TEST(Stopping, AStepLimitGivesATrueGapAndOneWarning) {
  const Points points = random_points(700, 3, Cells::normal, 12);
  const auto classes = noisy_classes(points, 2, 5);
  Texts warnings;
  const FitReport early =
      fit(dense_matrix(points), classes, {.max_iter = 40}, collecting(warnings)).reports[0];
  const FitReport full = fit(dense_matrix(points), classes, {}).reports[0];
  EXPECT_FALSE(early.converged);
  EXPECT_EQ(early.iterations, 40);
  EXPECT_LT(early.dual_objective, full.dual_objective);
  EXPECT_GT(early.objective, full.objective);
  EXPECT_THAT(warnings, testing::ElementsAre(testing::HasSubstr("max_iter")));
}

TEST(Stopping, CancellingThrows) {
  const Points points = random_points(2000, 3, Cells::normal, 13);
  std::atomic<bool> cancel = false;
  const Context context = {.on_progress = [&](double) { cancel = true; }, .cancel = &cancel};
  EXPECT_THROW(fit(dense_matrix(points), noisy_classes(points, 3, 6), {}, context), Cancelled);
}

}  // namespace
}  // namespace hingewood::svm
