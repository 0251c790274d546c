#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>

#include "hingewood/metrics.hpp"

namespace hingewood {

/// The standard errors on each side of a 95% interval.
constexpr double normal_95 = 1.959963984540054;

/// Wilson's interval for a share of `rows`. Unlike the normal one, it has a width at 0 and 1.
inline Interval wilson_interval(double share, double rows) {
  if (rows <= 0) return {0, 1};
  const double pull = normal_95 * normal_95 / rows;
  const double centre = (share + (pull / 2)) / (1 + pull);
  const double reach = std::sqrt(pull * ((share * (1 - share)) + (pull / 4))) / (1 + pull);
  return {std::clamp(centre - reach, 0.0, share), std::clamp(centre + reach, share, 1.0)};
}

/// The mean and the spread of a stream of numbers, by Welford's method.
class Moments {
 public:
  void add(double value) {
    const double step = value - mean_;
    mean_ += step / static_cast<double>(++count_);
    squares_ += step * (value - mean_);
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] double mean() const { return mean_; }

  /// The sample's standard deviation, and zero for a single number.
  [[nodiscard]] double deviation() const {
    return count_ < 2 ? 0 : std::sqrt(squares_ / static_cast<double>(count_ - 1));
  }

  [[nodiscard]] double standard_error() const {
    return deviation() / std::sqrt(static_cast<double>(count_));
  }

  /// For the mean of losses. It is normal on a log scale, since losses are skewed and not negative.
  [[nodiscard]] std::optional<Interval> loss_interval() const {
    if (count_ < 2 || !std::isfinite(squares_)) return std::nullopt;
    const double factor = mean_ > 0 ? std::exp(normal_95 * standard_error() / mean_) : 1;
    return Interval{mean_ / factor, mean_ * factor};
  }

 private:
  std::size_t count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

}  // namespace hingewood
