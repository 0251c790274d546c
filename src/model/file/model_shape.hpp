#pragma once

#include <cstddef>
#include <span>

#include "hingewood/model.hpp"

namespace hingewood::model {

/// What the rest of a model file says, and the learner's sections must agree with.
struct ModelShape {
  Task task = Task::classify;
  std::size_t training_rows = 0;  ///< Zero without a record of training.
  std::size_t prepared_width = 0;
  std::size_t classes = 0;
  const Schema* schema = nullptr;
  std::span<const TargetInfo> targets = {};
};

}  // namespace hingewood::model
