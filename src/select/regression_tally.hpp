#pragma once

#include <cmath>
#include <cstddef>
#include <optional>

#include "hingewood/metrics.hpp"

namespace hingewood {

/// Gathers a regression's errors a row at a time, by Welford's method.
class RegressionTally {
 public:
  void add(double truth, double predicted) {
    if (rows_++ == 0) origin_ = truth;
    const double error = predicted - truth;
    squares_ += error * error;
    distances_ += std::abs(error);
    const double step = truth - origin_ - mean_;
    mean_ += step / static_cast<double>(rows_);
    spread_ += step * (truth - origin_ - mean_);
  }

  /// Needs at least one row.
  [[nodiscard]] RegressionScores scores() const {
    const auto rows = static_cast<double>(rows_);
    return {.rmse = std::sqrt(squares_ / rows),
            .mae = distances_ / rows,
            .r2 = spread_ > 0 ? std::optional(1 - (squares_ / spread_)) : std::nullopt};
  }

 private:
  std::size_t rows_ = 0;
  double origin_ = 0;  ///< The first value, so that a large offset costs no digits.
  double mean_ = 0;
  double spread_ = 0;
  double squares_ = 0;
  double distances_ = 0;
};

}  // namespace hingewood
