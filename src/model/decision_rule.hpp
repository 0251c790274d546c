#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "data/targets.hpp"
#include "hingewood/model.hpp"
#include "model/file/bytes.hpp"

namespace hingewood::model {

/// How scores become a label. See `Model::positive_class`, `Model::threshold` and `Model::costs`.
struct DecisionRule {
  std::optional<std::int32_t> positive = std::nullopt;
  std::optional<double> threshold = std::nullopt;  ///< Only beside `positive`.
  std::vector<double> costs = {};                  ///< Of two classes, only beside `threshold`.

  /// Whether the learner's own labels stand.
  [[nodiscard]] bool is_plain() const { return !threshold && costs.empty(); }

  [[nodiscard]] std::int32_t class_for(std::span<const double> probabilities) const;

  /// Gives each row its class, by its probabilities or else its decision value.
  void apply(Predictions& predictions) const;

  /// The log odds, or else the decision value, above which the second of two classes is predicted.
  [[nodiscard]] double boundary(bool has_probabilities) const;

  /// Whether the second class is predicted at the `boundary` too.
  [[nodiscard]] bool includes_boundary() const { return threshold && positive == 1; }
};

/// What a threshold is compared with in a row of two classes.
double threshold_score(const Predictions& predictions, std::size_t row, std::int32_t positive);

/// Throws `ParameterError` unless it is finite and, for a model with probabilities, one.
void check_threshold(double threshold, bool has_probabilities);

/// One for each label, or none if none is named. Throws `ParameterError` for an unknown class and
/// for a cost that is not above 0.
std::vector<double> costs_by_class(const LabelWeights& costs, std::span<const std::string> labels);

/// The class that `named` spells or, if that is empty, the default of `TrainOptions::positive`.
/// Empty unless there are two classes. Throws `ParameterError` if `named` is not one of two.
std::optional<std::int32_t> choose_positive(const data::Targets& targets, std::string_view named);

/// The positive class and the threshold.
void write_rule(ByteWriter& out, const DecisionRule& rule);
DecisionRule read_rule(ByteReader& in, bool has_probabilities);

}  // namespace hingewood::model
