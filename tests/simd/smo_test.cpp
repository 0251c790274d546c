#include "simd/smo.hpp"

#include <array>

#include "core/buffer.hpp"
#include "support/every_target.hpp"
#include "support/plain_svm.hpp"

namespace hingewood::simd {
namespace {

class Smo : public EveryTarget {};
HINGEWOOD_TEST_ON_EVERY_TARGET(Smo);

/// The optimum is where no small shift between two variables of a group raises the objective.
template <class Real>
void expect_optimum(double epsilon, std::size_t group_split, double tolerance) {
  constexpr std::size_t size = 45;
  constexpr std::size_t stride = 64;
  const Points points = random_points(size, 3, Cells::normal, 7);
  const Point targets = random_points(1, size, Cells::normal, 8)[0];
  Buffer<Real> block;
  block.assign(size * stride, 0);
  for (std::size_t cell = 0; cell < size * size; ++cell) {
    block[(cell / size * stride) + (cell % size)] =
        static_cast<Real>(plain_kernel({}, points[cell / size], points[cell % size]));
  }
  std::vector<Variable> variables(size, {.lower = -1, .upper = 2});
  run_smo<Real>({size, stride, block.data(), variables.data(), targets.data(), group_split, epsilon,
                 4, tolerance / 2, 1000000});

  constexpr double shift = 1e-9;
  std::array<double, 2> sums = {};
  std::array<double, 2> best_rise = {-1e9, -1e9};
  std::array<double, 2> best_fall = {-1e9, -1e9};
  for (std::size_t row = 0; row < size; ++row) {
    const double value = variables[row].value;
    ASSERT_TRUE(value >= -1 && value <= 2);
    double slope = targets[row];
    for (std::size_t other = 0; other < size; ++other) {
      slope -= variables[other].value * block[(row * stride) + other];
    }
    const std::size_t group = row < group_split ? 0 : 1;
    sums[group] += value;
    if (value < 2)
      best_rise[group] = std::max(best_rise[group], slope - std::copysign(epsilon, value + shift));
    if (value > -1)
      best_fall[group] = std::max(best_fall[group], std::copysign(epsilon, value - shift) - slope);
  }
  for (const std::size_t group : {0, 1}) {
    EXPECT_NEAR(sums[group], 0, 1e-12);
    EXPECT_LE(best_rise[group] + best_fall[group], tolerance);
  }
}

TEST_P(Smo, ReachesTheOptimumWithEpsilonAndGroups) {
  for (const double epsilon : {0.0, 0.3}) {
    for (const std::size_t group_split : {20, 45}) {
      expect_optimum<float>(epsilon, group_split, 1e-4);
      expect_optimum<double>(epsilon, group_split, 1e-10);
    }
  }
}

}  // namespace
}  // namespace hingewood::simd
