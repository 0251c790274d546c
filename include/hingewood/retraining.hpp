#pragma once

#include <string>
#include <vector>

#include "hingewood/model.hpp"

/// An earlier model's settings, on new data.
namespace hingewood {

/// The arguments of `read_options` and `train`.
struct Retraining {
  std::string target = {};
  Params params = {};
  TrainOptions options = {};
  bool tunes = false;  ///< Whether a search will follow, and choose any threshold of its own anew.
};

/// The model's parameters. Those that go by column have the columns' names, if there are any.
Params params_like(const Model& earlier);

/// Fills in what `given` leaves open, but for its `params`: the target, task, columns, weight,
/// decision rule, the columns of the folds and, for the same two classes, the positive one. It
/// warns if a threshold would mean something else to the new model, and leaves it out.
Retraining like(const Model& earlier, Retraining given, const Context& context = {});

/// How the `table` that `model` learnt from differs from the earlier model's, in sentences.
std::vector<std::string> differences(const Model& earlier, const Model& model, const Table& table,
                                     const Context& context = {});

}  // namespace hingewood
