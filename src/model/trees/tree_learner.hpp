#pragma once

#include "model/learner.hpp"

namespace hingewood::model {

/// The forest's trees from number `begin` up to `end`.
std::vector<Tree> grow_range(ForestParams params, const TrainingData& training, std::size_t begin,
                             std::size_t end, const Context& context);

/// Grows any trees that are left, and judges them all out of bag.
FittedPtr complete_forest(std::vector<Tree> first_trees, const ForestParams& params,
                          const TrainingData& training, const Context& context);

}  // namespace hingewood::model
