#pragma once

#include <cmath>
#include <cstddef>
#include <numbers>
#include <vector>

namespace hingewood::explaining {

/// The Gauss-Legendre rule on [0, 1]. It is exact for polynomials below twice its size in degree.
///
/// It yields Shapley values of a game that is a product: if player j's factor is a_j when present
/// and c_j when absent, its value is (a_j - c_j) times the integral of the product over the others
/// of t a + (1 - t) c.
struct Quadrature {
  explicit Quadrature(std::size_t size) : points(size), weights(size) {
    const auto order = static_cast<double>(size);
    for (std::size_t index = 0; index < size; ++index) {
      // Newton's method on the Legendre polynomial, which its recurrence evaluates.
      double root =
          std::cos(std::numbers::pi * (static_cast<double>(index) + 0.75) / (order + 0.5));
      double slope = 0;
      for (int turn = 0; turn < 7; ++turn) {
        double value = 1;
        double lower = 0;
        for (std::size_t degree = 1; degree <= size; ++degree) {
          const auto own = static_cast<double>(degree);
          const double next = ((((2 * own) - 1) * root * value) - ((own - 1) * lower)) / own;
          lower = value;
          value = next;
        }
        slope = order * ((root * value) - lower) / ((root * root) - 1);
        root -= value / slope;
      }
      points[index] = (1 - root) / 2;
      weights[index] = 1 / ((1 - (root * root)) * slope * slope);
    }
  }

  [[nodiscard]] std::size_t size() const { return points.size(); }

  std::vector<double> points;
  std::vector<double> weights;
};

}  // namespace hingewood::explaining
