#include <array>
#include <numbers>

#include "core/parallel.hpp"
#include "hingewood/version.hpp"
#include "support/every_target.hpp"
#include "support/plain_svm.hpp"
#include "svm/kernel/computed_kernel.hpp"

namespace hingewood::simd {
namespace {

class KernelTiles : public EveryTarget {};
HINGEWOOD_TEST_ON_EVERY_TARGET(KernelTiles);

template <class Real>
void expect_plain_values(const KernelFunction& function, const Points& points, RowFormat format,
                         double tolerance) {
  const Matrix matrix = dense_matrix(points);
  const auto rows = first_rows(points.size());
  const svm::RowCoding coding(function, matrix, rows);
  const Context context;
  const svm::ComputedKernel<Real> kernel(coding, format, matrix, rows, context);
  ASSERT_TRUE(kernel.rows().holds_all());
  Points seen = points;  // The linear kernel is that of the centred rows.
  for (Point& point : seen) {
    for (std::size_t column = 0; column < point.size(); ++column)
      point[column] -= coding.centre()[column];
  }

  // Counts on both sides of every strip and panel width.
  for (const std::size_t count : {1, 7, 16, 33, 64, 65, 131}) {
    if (count > rows.size()) break;
    const auto few = spread_sample(rows, count);
    const std::size_t stride = round_up(count, row_alignment);
    std::vector<Real> block(rows.size() * stride);
    kernel.block(rows, few, block.data(), stride);
    std::vector<std::vector<Real>> lines(count, std::vector<Real>(rows.size()));
    std::vector<Real*> line_starts(count);
    std::vector<double> weights(count);
    for (std::size_t index = 0; index < count; ++index) {
      line_starts[index] = lines[index].data();
      weights[index] = 1e50 * std::cos(static_cast<double>(index));  // Beyond a float.
    }
    kernel.long_rows(few, rows, line_starts);
    std::vector<double> sums(rows.size(), 1e50);
    kernel.add_sums(rows, few, weights, sums.data());

    for (const std::size_t row : rows) {
      double sum = 1e50;
      for (std::size_t index = 0; index < count; ++index) {
        const double plain = plain_kernel(function, seen[row], seen[few[index]]);
        ASSERT_NEAR(block[(row * stride) + index], plain, tolerance * (1 + std::abs(plain)));
        ASSERT_EQ(lines[index][row], block[(row * stride) + index]);
        ASSERT_TRUE(count < rows.size() || lines[index][row] == lines[row][index]) << "asymmetric";
        sum += weights[index] * plain;
      }
      ASSERT_NEAR(sums[row] / 1e50, sum / 1e50, 30 * tolerance);
    }
  }
}

TEST_P(KernelTiles, MatchPlainArithmeticInEveryFormat) {
  EXPECT_EQ(simd_target(), hwy::TargetName(GetParam()));
  for (const Kernel kind : {Kernel::linear, Kernel::poly, Kernel::rbf, Kernel::sigmoid}) {
    SCOPED_TRACE(static_cast<int>(kind));
    const KernelFunction function = {.kind = kind, .gamma = 0.04, .degree = 3, .coef0 = -0.3};
    for (const RowFormat format : {RowFormat::dense, RowFormat::sparse}) {
      for (const Cells cells : {Cells::normal, Cells::mostly_zero}) {
        const Points points = random_points(131, 19, cells, 1);
        expect_plain_values<float>(function, points, format, 5e-6);
        expect_plain_values<double>(function, points, format, 2e-14);
      }
    }
    expect_plain_values<float>(function, random_points(131, 41, Cells::pixels, 2),
                               RowFormat::lattice, 5e-6);
  }
}

TEST_P(KernelTiles, MatchPlainArithmeticOnWideSparseRows) {
  const Points narrow = random_points(131, 60, Cells::mostly_zero, 4);
  Points points(narrow.size(), Point(4200));
  for (std::size_t row = 0; row < points.size(); ++row) {
    for (std::size_t column = 0; column < 60; ++column)
      points[row][(70 * column) + (row % 3)] = narrow[row][column];
  }
  expect_plain_values<float>({.kind = Kernel::rbf, .gamma = 0.04}, points, RowFormat::sparse, 5e-6);
}

TEST_P(KernelTiles, MatchPlainArithmeticOnRowsOfSeveralBands) {
  const Points points = random_points(35, 2051, Cells::normal, 5);
  const KernelFunction function = {.kind = Kernel::rbf, .gamma = 3e-4};
  expect_plain_values<float>(function, points, RowFormat::dense, 5e-6);
  expect_plain_values<double>(function, points, RowFormat::dense, 2e-14);
}

TEST_P(KernelTiles, DoubleExponentialsAreRightToTheLastDigits) {
  // With this gamma the rows are not rescaled, and their squares are exact.
  const KernelFunction function = {.kind = Kernel::rbf, .gamma = std::numbers::ln2 / 2};
  Points points;
  for (int step = -1000; step <= 1000; ++step) points.push_back({step / 64.0});
  const Matrix matrix = dense_matrix(points);
  const auto rows = first_rows(points.size());
  const Context context;
  const svm::ComputedKernel<double> kernel(svm::RowCoding(function, matrix, rows), RowFormat::dense,
                                           matrix, rows, context);
  std::vector<double> values(rows.size());
  kernel.long_rows(RowList(rows).first(1), rows, std::array{values.data()});
  for (const std::size_t row : rows)
    ASSERT_NEAR(values[row] / std::exp2(-std::pow(points[row][0] - points[0][0], 2) / 2), 1, 5e-16);
}

TEST_P(KernelTiles, DistantRowsVanish) {  // Such doubles are summed as distances.
  const KernelFunction function = {.kind = Kernel::rbf, .gamma = 500};
  expect_plain_values<double>(function, random_points(131, 3, Cells::normal, 3), RowFormat::dense,
                              1e-10);
  expect_plain_values<float>(function, random_points(131, 41, Cells::pixels, 3), RowFormat::lattice,
                             1e-6);
}

}  // namespace
}  // namespace hingewood::simd
