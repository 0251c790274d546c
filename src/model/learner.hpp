#pragma once

#include <memory>
#include <optional>

#include "data/targets.hpp"
#include "model/file/model_shape.hpp"
#include "model/fitted.hpp"
#include "svm/solver/path_state.hpp"

namespace hingewood::model {

struct SharedKernel;
struct SvmRows;

/// What a fold's fit leaves for the next, among fits that differ only in C.
struct PathMemory {
  std::shared_ptr<const SvmRows> prepared;
  svm::PathState solver;
};

/// What a learner learns from. All is checked but the cells, which it prepares as it needs.
struct TrainingData {
  Task task = Task::classify;
  const data::InputRows* input = nullptr;
  data::Targets targets = {};
  std::span<const double> class_weights = {};
  const Model* start = nullptr;  ///< Null, or of the same kind and task.
  const SharedKernel* kernel = nullptr;
  PathMemory* memory = nullptr;
  /// Only trees get any. Their class weights follow the first target's.
  std::span<const data::Targets> more_targets = {};
  bool has_log_target = false;  ///< Whether the values are logarithms, which no result may show.
};

struct FitResult {
  data::Preparation preparation;
  FittedPtr fitted;
  std::optional<Params> params = std::nullopt;  ///< Those that it used, if it settled any.
};

// Each kind of model overloads these two for its parameters, in its own folder.

FitResult learn(const SvmParams& given, const TrainingData& whole, const Context& context);
FitResult learn(const LinearParams& given, const TrainingData& whole, const Context& context);
FitResult learn(const TreeParams& params, const TrainingData& training, const Context& context);
FitResult learn(const ForestParams& params, const TrainingData& training, const Context& context);
FitResult learn(const BlendParams& params, const TrainingData& training, const Context& context);

FittedPtr read_fitted(const BlendParams& params, ByteReader& in, const ModelShape& shape);
FittedPtr read_fitted(const SvmParams& params, ByteReader& in, const ModelShape& shape);
FittedPtr read_fitted(const LinearParams& params, ByteReader& in, const ModelShape& shape);
FittedPtr read_fitted(const TreeParams& params, ByteReader& in, const ModelShape& shape);
FittedPtr read_fitted(const ForestParams& params, ByteReader& in, const ModelShape& shape);

}  // namespace hingewood::model
