#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "hingewood/common_params.hpp"

namespace hingewood {

/// What a classifier learns from, beside the rows themselves.
struct ClassTargets {
  std::span<const std::string> labels;    ///< The name of each class.
  std::span<const std::int32_t> classes;  ///< The class of each row.
  std::span<const double> weights;        ///< Finite and not negative; empty means 1 for each row.

  [[nodiscard]] double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
};

/// The factor on the weight of each class's rows. Throws if `choice` lists an unknown label.
std::vector<double> class_weight_factors(const ClassWeight& choice, const ClassTargets& targets);

/// Throws unless at least two classes have weight.
void require_two_classes(std::size_t with_weight);

}  // namespace hingewood
