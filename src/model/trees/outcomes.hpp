#pragma once

#include <cmath>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hingewood/model.hpp"

namespace hingewood::model {

/// What a node of a tree predicts for one target.
struct Outcome {
  std::string prefix;                   ///< "name = " if there are several targets.
  std::span<const std::string> labels;  ///< The target's own. A value has none.
  std::span<const double> values;       ///< Each label's share, or the one value.
  std::size_t best = 0;                 ///< The predicted label.
};

/// A regression tree's node, in the target's unit.
inline double node_value(const Model& model, double stored) {
  return model.has_log_target() ? std::exp(stored) : stored;
}

/// `outputs` are the model's for one row or node, and must outlive the result.
inline std::vector<Outcome> outcomes_of(const Model& model, std::span<const double> outputs) {
  std::vector<Outcome> outcomes;
  std::span<const std::string> labels = model.labels();
  const auto add = [&](std::string prefix, std::size_t classes) {
    const auto own = outputs.first(classes == 0 ? 1 : classes);
    outcomes.push_back({std::move(prefix), labels.first(classes), own,
                        static_cast<std::size_t>(model.class_for(own))});
    outputs = outputs.subspan(own.size());
    labels = labels.subspan(classes);
  };
  for (const TargetInfo& target : model.targets()) add(target.name + " = ", target.classes);
  if (outcomes.empty()) add("", labels.size());
  return outcomes;
}

}  // namespace hingewood::model
