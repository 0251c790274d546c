#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "hingewood/metrics.hpp"

namespace hingewood::metrics {

/// The standard errors on each side of a 95% interval.
constexpr double normal_95 = 1.959963984540054;

/// Wilson's interval for a share of `rows`. Unlike the normal one, it has a width at 0 and 1.
inline Interval wilson_interval(double share, double rows) {
  if (rows <= 0) return {0, 1};
  const double z2_over_n = normal_95 * normal_95 / rows;
  const double centre = (share + (z2_over_n / 2)) / (1 + z2_over_n);
  const double half_width =
      std::sqrt(z2_over_n * ((share * (1 - share)) + (z2_over_n / 4))) / (1 + z2_over_n);
  return {std::clamp(centre - half_width, 0.0, share), std::clamp(centre + half_width, share, 1.0)};
}

/// The weight of some rows, and how many rows of equal weight would tell as much.
struct WeightSum {
  double total = 0;
  double squares = 0;

  void add(double weight) {
    total += weight;
    squares += weight * weight;
  }

  /// Kish's effective sample size, which no factor on all the weights changes.
  [[nodiscard]] double effective_rows() const { return squares > 0 ? total / squares * total : 0; }
};

/// The weighted mean and spread of a stream of numbers, by Welford's method.
class Moments {
 public:
  void add(double value, double weight = 1) {
    if (weight == 0) return;
    weights_.add(weight);
    const double step = value - mean_;
    mean_ += step / (weights_.total / weight);
    squares_ += weight * step * (value - mean_);
  }

  [[nodiscard]] double count() const { return weights_.effective_rows(); }
  [[nodiscard]] double mean() const { return mean_; }
  [[nodiscard]] double variance() const { return squares_ / weights_.total; }

  /// The sample's standard deviation, and zero for a single number.
  [[nodiscard]] double deviation() const { return standard_error() * std::sqrt(count()); }

  [[nodiscard]] double standard_error() const {
    return has_spread() ? std::sqrt(variance() / (count() - 1)) : 0;
  }

  /// The standard error of an estimate, if these are its values with each block of rows left out.
  [[nodiscard]] double jackknife_error() const {
    return std::max(count() - 1, 0.0) * standard_error();
  }

  /// For the mean of losses. It is normal on a log scale, since losses are skewed and not negative.
  [[nodiscard]] std::optional<Interval> loss_interval() const {
    if (!has_spread() || !std::isfinite(squares_)) return std::nullopt;
    const double factor = mean_ > 0 ? std::exp(normal_95 * standard_error() / mean_) : 1;
    return Interval{mean_ / factor, mean_ * factor};
  }

 private:
  [[nodiscard]] bool has_spread() const { return count() > 1 + 1e-9; }

  WeightSum weights_;
  double mean_ = 0;
  double squares_ = 0;
};

}  // namespace hingewood::metrics
