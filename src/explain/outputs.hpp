#pragma once

#include "hingewood/model.hpp"

/// Which part of a model's predictions the explanations speak of.
namespace hingewood::explaining {

inline Extras output_extras(const Model& model, Decisions decisions) {
  if (model.task() == Task::regress) return {};
  return model.has_decisions() ? Extras{decisions} : Extras{.probabilities = true};
}

/// `predictions` has the `output_extras`.
auto& outputs_in(auto& predictions) {
  if (!predictions.values.empty()) return predictions.values;
  return predictions.decisions.empty() ? predictions.probabilities : predictions.decisions;
}

}  // namespace hingewood::explaining
