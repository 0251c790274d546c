#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "core/deadline.hpp"
#include "core/function_ref.hpp"
#include "data/target_spread.hpp"
#include "hingewood/linear_params.hpp"
#include "hingewood/linear_svm.hpp"
#include "linear/design.hpp"

namespace hingewood::linear {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// The function h below: max(0, s), its square, log(1 + exp(s)), or infinity wherever s > 0.
enum class Shape : std::uint8_t { hinge, squared, logistic, hard_margin };

/// What the true targets would add to a problem whose targets are clipped.
struct ClippedSums {
  double loss = 0;
  std::array<double, 2> linear_terms =
      {};                   ///< To those of the positive and the negative coefficients.
  std::size_t reached = 0;  ///< The clipped targets that the model reaches.
};

/// One decision function. With the residuals r_i = target_i - x_i . w:
///
///   minimise  1/2 |w|^2 (or |w|_1) + sum_i above_i h(r_i - epsilon) + below_i h(-r_i - epsilon)
///
/// A classifier's row has a cost on one side only. The dual has one coefficient b_i for each row,
/// of the residual's sign. At the optimum w = sum_i b_i x_i, and the b_i sum to zero if the
/// intercept is free.
struct LinearProblem {
  const Design* design;
  Shape shape;
  std::vector<double> targets = {};
  std::vector<double> above = {};
  std::vector<double> below = {};
  double epsilon = 0;
  double offset = 0;  ///< What has been taken from the targets.
  bool has_l1_penalty = false;
  bool has_margin = false;  ///< The targets are 1 and -1, and only falling short of them costs.
  /// The rows whose targets are clipped, each with what was cut off.
  std::vector<std::pair<std::size_t, double>> clipped = {};

  void note_clipping(std::size_t row, double target, data::TargetBounds bounds) {
    if (const double cut = target - bounds.clip(target); cut != 0) clipped.emplace_back(row, cut);
  }

  [[nodiscard]] ClippedSums clipped_sums(std::span<const double> residuals,
                                         std::span<const double> coefficients) const;

  [[nodiscard]] std::size_t rows() const { return targets.size(); }

  /// The cost on the side of a residual or coefficient.
  [[nodiscard]] double cost(std::size_t row, double side) const {
    return (side < 0 ? below.data() : above.data())[row];
  }

  [[nodiscard]] double typical_cost() const {
    return (std::reduce(above.begin(), above.end()) + std::reduce(below.begin(), below.end())) /
           rows();
  }

  /// A coefficient's largest size, in units of its cost.
  [[nodiscard]] double cap() const {
    return shape == Shape::hinge || shape == Shape::logistic ? 1 : infinity;
  }

  /// The dual subtracts `softness * b^2 / (2 cost)` for a coefficient.
  [[nodiscard]] double softness() const { return shape == Shape::squared ? 0.5 : 0; }

  /// Zero for a hard margin.
  [[nodiscard]] double loss(std::size_t row, double residual) const {
    if (shape == Shape::logistic) {
      const double shared = std::log1p(std::exp(-std::abs(residual)));
      return (cost(row, residual) * std::abs(residual)) + ((above[row] + below[row]) * shared);
    }
    const double excess = std::max(std::abs(residual) - epsilon, 0.0);
    if (shape == Shape::hard_margin) return 0;
    return cost(row, residual) * (shape == Shape::squared ? excess * excess : excess);
  }
};

// These throw `ParameterError` for a combination that has no meaning.
Shape classifier_shape(const LinearParams& params);
Shape regressor_shape(const LinearParams& params);
Intercept intercept_of(const LinearParams& params);

/// The decision value of a class without weight: below that of any class that was fitted.
inline constexpr double absent_class_value = -1e30;

/// In nats. The dual of the logistic shape gains it for a coefficient's share of its cost.
inline double binary_entropy(double share) {
  return share > 0 && share < 1 ? (-share * std::log(share)) - ((1 - share) * std::log1p(-share))
                                : 0;
}

/// Moves the targets next to zero, which a free intercept makes up for.
/// If a constant fits them all within epsilon, that constant is zero afterwards.
void centre_targets(LinearProblem& problem);

/// One function of an earlier fit, as weights for the centred columns and then the intercept's.
/// `offset` is what has been taken from the targets, and `constant` is the intercept's cell.
std::vector<double> starting_weights(const LinearSvm& start, std::size_t function,
                                     std::span<const double> centre, double offset,
                                     double constant);

inline std::int64_t step_limit_of(const LinearParams& params) {
  return params.max_iter < 0 ? std::numeric_limits<std::int64_t>::max() : params.max_iter;
}

struct LinearSettings {
  double tolerance;
  std::int64_t step_limit;
  std::uint64_t seed;
  const Deadline* deadline;
  const Context* context;
  FunctionRef<void(double)> on_progress;
  bool polishes = true;  ///< Whether a small problem goes on past the tolerance.
};

inline double inner_product(std::span<const double> left, std::span<const double> right) {
  return std::transform_reduce(left.begin(), left.end(), right.begin(), 0.0);
}

/// `values += scale * changes`.
inline void add_scaled(std::span<double> values, double scale, std::span<const double> changes) {
  for (std::size_t index = 0; index < values.size(); ++index)
    values[index] += scale * changes[index];
}

}  // namespace hingewood::linear
