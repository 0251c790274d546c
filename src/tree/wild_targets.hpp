#pragma once

#include <vector>

#include "core/function_ref.hpp"
#include "hingewood/context.hpp"
#include "hingewood/tree.hpp"
#include "tree/tree_data.hpp"

namespace hingewood::tree {

/// What is left of the `sorted` targets without the few that lie beyond them by over twice their
/// range, and whose squared errors would matter beside theirs.
std::span<const double> ordinary_part(std::span<const double> sorted);

/// The weights without the few rows whose targets are wild, and a warning; or empty if none is.
/// Such targets would swamp every loss, and whichever leaf holds one.
///
/// Wild targets stay if the unpruned tree from `grow` groups them, since the columns then explain
/// them. `data.originals` must be set.
std::vector<double> without_wild_targets(const TreeData& data, FunctionRef<Tree()> grow,
                                         const Context& context);

}  // namespace hingewood::tree
