#pragma once

#include <deque>
#include <vector>

#include "hingewood/metrics.hpp"
#include "select/intervals.hpp"

namespace hingewood {

/// Gathers a regression's errors a row at a time.
class RegressionTally {
 public:
  void add(double truth, double predicted);

  /// Needs at least one row.
  [[nodiscard]] std::vector<Score> scores() const;

 private:
  std::deque<double> truth_;  ///< For the median, which is MAE's baseline.
  Moments offsets_;           ///< From the first value, so that a large one costs no digits.
  double squares_ = 0;
  double distances_ = 0;
  Moments square_moments_;
  Moments distance_moments_;
};

/// The bare values among a regression's scores.
RegressionScores regression_values(std::span<const Score> scores);

}  // namespace hingewood
