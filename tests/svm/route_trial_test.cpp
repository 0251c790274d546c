#include "svm/route_trial.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "core/random.hpp"

namespace hingewood::svm {
namespace {

/// The rows are uniform in the unit cube.
bool suits_landmarks(std::size_t columns, double gamma, auto is_second) {
  constexpr std::size_t rows = 24'000;
  Random random(1);
  std::vector<double> cells;
  std::vector<std::int32_t> classes;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) cells.push_back(random.fraction());
    classes.push_back(is_second(std::span(cells).last(columns), random) ? 1 : 0);
  }
  const std::vector<std::string> labels = {"a", "b"};
  return landmarks_beat_cells(Matrix::dense(cells, rows, columns), {labels, classes},
                              {.gamma = gamma}, {});
}

TEST(RouteTrial, PrefersLandmarksOnASmoothNoisyBoundary) {
  EXPECT_TRUE(suits_landmarks(30, 0.4, [](std::span<double> row, Random& random) {
    return (std::reduce(row.begin(), row.end()) > 15) != (random.fraction() < 0.2);
  }));
}

TEST(RouteTrial, PrefersCellsOnAnIntricateOne) {
  EXPECT_FALSE(suits_landmarks(2, 1000, [](std::span<double> row, Random&) {
    return std::sin(70 * row[0]) * std::sin(70 * row[1]) > 0;
  }));
}

}  // namespace
}  // namespace hingewood::svm
