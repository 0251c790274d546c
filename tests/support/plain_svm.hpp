#pragma once

#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "hingewood/kernel_svm.hpp"

/// Seeded data, and SVM arithmetic that shares no code with the library.
namespace hingewood {

using Point = std::vector<double>;
using Points = std::vector<Point>;

// The library has a type of this name too.
inline namespace plain {
enum class Cells : std::uint8_t { normal, mostly_zero, pixels };
}  // namespace plain

inline Points random_points(std::size_t rows, std::size_t columns, Cells kind, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<float> normal;
  Points points(rows, Point(columns));
  for (Point& point : points) {
    for (double& cell : point) {
      if (kind == Cells::pixels) {
        cell = static_cast<float>(random() % 256) / 255.0F;
      } else if (kind == Cells::normal || random() % 6 == 0) {
        cell = normal(random);
      }
    }
  }
  return points;
}

template <class Value = double>
Matrix dense_matrix(const Points& points) {
  std::vector<Value> cells;
  for (const Point& point : points) cells.insert(cells.end(), point.begin(), point.end());
  return Matrix::dense(std::move(cells), points.size(), points.front().size());
}

/// Column j becomes column `j * spacing`.
inline Matrix sparse_matrix(const Points& points, std::size_t spacing = 1) {
  std::vector<double> values;
  std::vector<std::int64_t> indices;
  std::vector<std::int64_t> starts = {0};
  for (const Point& point : points) {
    for (std::size_t column = 0; column < point.size(); ++column) {
      if (point[column] == 0) continue;
      values.push_back(point[column]);
      indices.push_back(static_cast<std::int64_t>(column * spacing));
    }
    starts.push_back(std::ssize(values));
  }
  return Matrix::sparse(values, indices, starts, points.front().size() * spacing);
}

inline double plain_kernel(const KernelFunction& kernel, const Point& left, const Point& right) {
  double product = 0;
  double distance = 0;
  for (std::size_t column = 0; column < left.size(); ++column) {
    product += left[column] * right[column];
    distance += (left[column] - right[column]) * (left[column] - right[column]);
  }
  if (kernel.kind == Kernel::linear) return product;
  if (kernel.kind == Kernel::rbf) return std::exp(-kernel.gamma * distance);
  const double argument = (kernel.gamma * product) + kernel.coef0;
  return kernel.kind == Kernel::poly ? std::pow(argument, kernel.degree) : std::tanh(argument);
}

/// The one decision function of an SVM that was trained on `training`.
inline double plain_decision(const KernelSvm& svm, const Points& training, const Point& point) {
  // With a thin margin the terms nearly cancel, and the check must be more exact than the solver.
  long double value = svm.intercepts[0];
  for (std::size_t vector = 0; vector < svm.support.size(); ++vector) {
    value += static_cast<long double>(svm.coefficients[vector]) *
             plain_kernel(svm.kernel, training[svm.support[vector]], point);
  }
  return static_cast<double>(value);
}

/// Classes in curved bands, with a tenth of the labels drawn at random.
inline std::vector<std::int32_t> noisy_classes(const Points& points, unsigned count,
                                               unsigned seed) {
  std::mt19937 random(seed);
  std::vector<std::int32_t> classes;
  for (const Point& point : points) {
    const double height = point.front() + std::sin(2 * point.back());
    const auto band = static_cast<unsigned>(std::floor(1.5 * height) + 600);
    classes.push_back(static_cast<std::int32_t>((random() % 10 == 0 ? random() : band) % count));
  }
  return classes;
}

inline std::vector<std::string> class_names(std::size_t count) {
  std::vector<std::string> names(count);
  for (std::size_t index = 0; index < count; ++index) names[index] = std::to_string(index);
  return names;
}

}  // namespace hingewood
