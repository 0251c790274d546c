#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "simd/centred_rows.hpp"
#include "simd/outer_products.hpp"
#include "simd/ramps.hpp"
#include "support/every_target.hpp"

namespace hingewood::simd {
namespace {

class LinearKernels : public EveryTarget {
 protected:
  std::vector<double> draw(std::size_t count, double low = -2, double high = 2) {
    std::vector<double> values(count);
    for (double& value : values) value = std::uniform_real_distribution(low, high)(random_);
    return values;
  }

  template <class Value>
  void check_rows(std::size_t columns) {
    const std::size_t stride = columns + 3;
    const auto drawn = draw(4 * stride, 0, 255);
    const std::vector<Value> cells(drawn.begin(), drawn.end());
    const std::vector<std::size_t> numbers = {3, 0, 2};
    const std::vector<std::size_t> places = {2, 0};
    const auto centre = draw(columns);
    const auto weights = draw(columns);
    const auto scales = draw(2);
    const CentredRows rows = {cells.data(), static_cast<std::ptrdiff_t>(stride), numbers.data(),
                              centre};
    std::vector<double> products(2);
    std::vector<double> sums(columns, 1);
    dot_rows(rows, places, weights.data(), products.data());
    add_rows(rows, places, scales.data(), sums.data());
    for (std::size_t index = 0; index < 2; ++index) {
      for (std::size_t column = 0; column < columns; ++column) {
        const double cell = cells[(numbers[places[index]] * stride) + column] - centre[column];
        products[index] -= cell * weights[column];
        sums[column] -= cell * scales[index];
      }
      EXPECT_NEAR(products[index], 0, 1e-10);
    }
    for (const double sum : sums) EXPECT_NEAR(sum, 1, 1e-10);
  }

 private:
  std::mt19937 random_{1};
};
HINGEWOOD_TEST_ON_EVERY_TARGET(LinearKernels);

TEST_P(LinearKernels, RowsMatchPlainLoops) {
  for (const std::size_t columns : {1, 8, 22, 77}) {
    check_rows<float>(columns);
    check_rows<double>(columns);
    check_rows<std::uint8_t>(columns);
  }
}

TEST_P(LinearKernels, OuterProductsMatchPlainLoops) {
  for (const std::size_t side : {8, 56}) {
    for (const std::size_t depth : {0, 3, 130}) {
      const auto left = draw(depth * side);
      const auto right = draw(depth * side);
      const std::size_t end = std::min<std::size_t>(side, 44);
      std::vector<double> square(side * side, 1);
      add_outer_products({left.data(), right.data(), depth, side}, -2, 4, end, square.data());
      for (std::size_t row = 0; row < side; ++row) {
        for (std::size_t column = row; column < side; ++column) {
          double expected = 1;
          for (std::size_t pair = 0; row >= 4 && row < end && pair < depth; ++pair) {
            expected -= 2 * left[(pair * side) + row] * right[(pair * side) + column];
          }
          EXPECT_NEAR(square[(row * side) + column], expected, 1e-11);
        }
      }
    }
  }
}

TEST_P(LinearKernels, RampsMatchPlainLoops) {
  for (const std::size_t count : {1, 16, 75}) {
    const auto residuals = draw(count);
    const auto above = draw(count, 0);
    const auto below = draw(count, 0);
    const auto changes = draw(count);
    const auto plain = [&](std::size_t row, double residual) {
      const double height = (std::abs(residual) - 0.3) * 1.5;
      const double cost = residual < 0 ? below[row] : above[row];
      return std::pair(std::copysign(cost * std::clamp(height, 0.0, 1.0), residual),
                       height >= 0 && height <= 1 ? cost : 0);
    };
    const Ramps ramps = {residuals.data(), above.data(), below.data(), count, 0.3, 1.5, 1};
    std::vector<double> coefficients(count);
    std::vector<double> curvatures(count);
    evaluate_ramps(ramps, coefficients.data(), curvatures.data());
    LineSums sums = sum_ramps_along(ramps, changes.data(), 0.4);
    for (std::size_t row = 0; row < count; ++row) {
      EXPECT_EQ(std::pair(coefficients[row], curvatures[row]), plain(row, residuals[row]));
      const auto [coefficient, curvature] = plain(row, residuals[row] - (0.4 * changes[row]));
      sums.descent -= coefficient * changes[row];
      sums.curvature -= curvature * changes[row] * changes[row];
    }
    EXPECT_NEAR(sums.descent, 0, 1e-11);
    EXPECT_NEAR(sums.curvature, 0, 1e-11);
  }
}

}  // namespace
}  // namespace hingewood::simd
