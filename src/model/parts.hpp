#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "data/preparation.hpp"
#include "hingewood/model.hpp"
#include "model/decision_rule.hpp"
#include "model/predictor.hpp"

namespace hingewood {

struct Tuning;

struct Model::Parts {
  Task task = Task::classify;
  Params params;
  std::size_t training_rows = 0;
  std::size_t idle_rows = 0;  ///< Those of them that had no target or no weight.
  Schema schema;
  Preparation preparation;
  std::vector<std::string> labels;
  LabelKind label_kind = LabelKind::text;
  std::vector<double> class_weights;
  std::shared_ptr<const Predictor> predictor;
  DecisionRule rule = {};
  std::string weight_column = {};
  std::optional<std::uint64_t> digest = std::nullopt;  ///< See table_digest.hpp.
  std::shared_ptr<const Tuning> tuning;  ///< Null unless a search chose the parameters.
};

/// Room for the predictions of `rows`. Throws `ParameterError` if the model lacks one of the
/// extras.
Predictions allocate_predictions(const Model::Parts& parts, std::size_t rows, const Extras& extras);

}  // namespace hingewood
