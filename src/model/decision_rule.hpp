#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "data/targets.hpp"
#include "model/file/bytes.hpp"

namespace hingewood::model {

/// How probabilities become a label. See `Model::positive_class` and `Model::threshold`.
struct DecisionRule {
  std::optional<std::int32_t> positive = std::nullopt;
  std::optional<double> threshold = std::nullopt;  ///< Only beside `positive`.

  [[nodiscard]] std::int32_t class_for(std::span<const double> probabilities) const;

  /// The log odds of the second of two classes, above which it is predicted.
  [[nodiscard]] double boundary() const;
};

/// The class that `named` spells or, if that is empty, the default of `TrainOptions::positive`.
/// Empty unless there are two classes. Throws `ParameterError` if `named` is not one of two.
std::optional<std::int32_t> choose_positive(const data::Targets& targets, std::string_view named);

void write_rule(ByteWriter& out, const DecisionRule& rule);
DecisionRule read_rule(ByteReader& in, bool has_probabilities);

}  // namespace hingewood::model
