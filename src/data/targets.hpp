#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hingewood/common_params.hpp"

namespace hingewood::data {

/// What a model learns, beside the rows themselves: classes, values, or for outliers neither.
struct Targets {
  std::span<const std::string> labels = {};    ///< The name of each class.
  std::span<const std::int32_t> classes = {};  ///< The class of each row.
  std::span<const double> weights = {};  ///< Finite and not negative; empty means 1 for each row.
  std::span<const double> values = {};   ///< A regressor's, which are finite.

  [[nodiscard]] double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }

  /// The weight of each class. A row without a class counts for none.
  [[nodiscard]] std::vector<double> class_totals() const;
};

/// The factor on the weight of each class's rows. Throws if `choice` lists an unknown label.
std::vector<double> class_weight_factors(const ClassWeight& choice, const Targets& targets);

/// Throws unless at least two classes have weight.
void require_two_classes(std::size_t with_weight);

/// The listed value of each label, or 1. Throws `ParameterError`, with the parameter's `name`,
/// unless each entry names another class.
std::vector<double> values_by_class(std::string_view name, const LabelWeights& listed,
                                    std::span<const std::string> labels);

}  // namespace hingewood::data
