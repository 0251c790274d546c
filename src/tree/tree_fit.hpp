#pragma once

#include "hingewood/context.hpp"
#include "hingewood/tree.hpp"
#include "tree/tree_data.hpp"

namespace hingewood::tree {

/// Grows a tree and prunes it, or searches for the optimal one. Each parameter is within its own
/// range; one that does not suit the data or the task throws `ParameterError`. The data's weights
/// already hold `class_weight`.
Tree fit_tree(const TreeData& data, const TreeParams& params, const Context& context);

}  // namespace hingewood::tree
