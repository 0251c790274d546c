#pragma once

#include <cstddef>
#include <span>

namespace hingewood {

/// What a regressor learns from, beside the rows themselves.
struct ValueTargets {
  std::span<const double> values;   ///< Finite.
  std::span<const double> weights;  ///< Finite and not negative; empty means 1 for each row.

  [[nodiscard]] double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
};

}  // namespace hingewood
