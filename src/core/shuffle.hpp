#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "core/random.hpp"

namespace hingewood::inline core {

/// `std::shuffle` differs between platforms.
void shuffle(std::ranges::random_access_range auto&& items, Random& random) {
  for (std::size_t left = items.size(); left > 1; --left)
    std::swap(items[left - 1], items[random.below(left)]);
}

/// Puts the rows of each class in the order in which the classes first appear, and drops empty
/// ones. What is then drawn class by class does not depend on their names.
inline void sort_by_first_row(std::vector<std::vector<std::size_t>>& classes) {
  std::erase_if(classes, [](const auto& rows) { return rows.empty(); });
  std::ranges::sort(classes, {}, [](const auto& rows) { return rows.front(); });
}

/// Puts the heaviest rows first, and keeps the order of equal ones. Returns whether any differ.
inline bool sort_by_weight(std::vector<std::size_t>& rows, std::span<const double> weights) {
  if (weights.empty() || rows.empty()) return false;
  std::ranges::stable_sort(rows, std::greater(), [&](std::size_t row) { return weights[row]; });
  return weights[rows.front()] > weights[rows.back()];
}

}  // namespace hingewood::inline core
