#pragma once

#include <vector>

#include "hingewood/fit_report.hpp"

namespace hingewood {

/// A fitted linear SVM on prepared (encoded and scaled) columns.
///
/// A regressor has one decision function. So have two classes, where a positive value means class
/// 1. More classes have one each, against the rest.
struct LinearSvm {
  std::vector<double> weights;     ///< Row-major, functions x columns.
  std::vector<double> intercepts;  ///< One for each function.
  std::vector<FitReport> reports;  ///< One for each function.
  /// One for each function of a classifier with probabilities, and else empty.
  std::vector<Sigmoid> calibration = {};
};

}  // namespace hingewood
