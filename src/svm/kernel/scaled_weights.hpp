#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "core/buffer.hpp"

namespace hingewood::svm {

/// Weights divided by a power of two, so that they fit a float whatever their size.
template <class Real>
struct ScaledWeights {
  /// Pads the values with zeros up to `padded_size`.
  ScaledWeights(std::span<const double> weights, std::size_t padded_size) {
    values.assign(padded_size, 0);
    double largest = 0;
    for (const double weight : weights) largest = std::max(largest, std::abs(weight));
    if (largest > 0) scale = std::ldexp(1.0, std::ilogb(largest));
    std::ranges::transform(weights, values.data(),
                           [&](double weight) { return static_cast<Real>(weight / scale); });
  }

  Buffer<Real> values;
  double scale = 1;
};

}  // namespace hingewood::svm
