#pragma once

#include <string>

#include "hingewood/notation.hpp"

/// Thresholds on columns of dates and times.
namespace hingewood::data {

/// The two sides of a threshold, such as "<= 2.5" and "> 2.5".
struct Comparisons {
  std::string below;
  std::string above;
};

/// The shortest that send every number, or every instant to the millisecond, the threshold's way.
Comparisons comparisons(double threshold, const Notation& notation);

/// A whole day, or else a whole minute, second or millisecond, that is at least `low` and below
/// `high`. Failing those it is `low`.
double roundest_instant(double low, double high, Meaning meaning);

}  // namespace hingewood::data
