#pragma once

// A kind of model is an alternative of `Params`, a subclass of `Predictor`, and overloads of
// `learn` and `read_predictor` for its parameters.

#include <memory>
#include <optional>

#include "data/class_targets.hpp"
#include "model/predictor.hpp"

namespace hingewood {

struct PathMemory;
struct SharedKernel;

/// What a learner learns from. All is checked but the cells, which it prepares as it needs.
struct Lesson {
  Task task = Task::classify;
  std::span<const double> weights = {};  ///< Empty means 1 for each row.
  const Model* start = nullptr;          ///< Null, or of the same kind and task.
  const InputRows* input = nullptr;
  const SharedKernel* kernel = nullptr;
  PathMemory* memory = nullptr;

  // A classifier's.
  std::span<const std::string> labels = {};
  std::span<const std::int32_t> codes = {};
  std::span<const double> class_weights = {};

  std::span<const double> values = {};  ///< A regressor's.

  [[nodiscard]] ClassTargets classes() const { return {labels, codes, weights}; }
};

struct Learnt {
  Preparation preparation;
  std::unique_ptr<const Predictor> predictor;
  std::optional<Params> params = std::nullopt;  ///< Those that it used, if it settled any.
};

/// What the rest of a model file says, and the learner's sections must agree with.
struct ModelShape {
  Task task = Task::classify;
  std::size_t training_rows = 0;
  std::size_t prepared_width = 0;
  std::size_t classes = 0;
  const Schema* schema = nullptr;
};

}  // namespace hingewood
