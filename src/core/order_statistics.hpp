#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

namespace hingewood::inline core {

/// The first of the highest, so a tie between classes goes to the earlier one.
template <class Index = std::size_t, class Values>
Index argmax(const Values& values) {
  return static_cast<Index>(std::ranges::max_element(values) - values.begin());
}

/// The middle value, or the higher of two. It reorders `values`, which are not empty.
inline double upper_median(std::span<double> values) {
  const auto middle = values.begin() + (std::ssize(values) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace hingewood::inline core
