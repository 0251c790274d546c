#pragma once

#include "core/deadline.hpp"
#include "tree/grower.hpp"

namespace hingewood::tree {

/// Throws `ParameterError` for what the search cannot honour.
void check_optimal_params(const TreeParams& params, const TreeData& data);

/// The tree of `params`, whose search is `optimal`, with its `proof`. `greedy` says how to grow the
/// tree that it starts from. It uses the caller's threads, and warns if it stops short.
Tree search_optimal_tree(const TreeData& data, const CodedColumns& columns,
                         const GrowthRules& rules, const TreeParams& params,
                         const TreeSample& greedy, const Deadline& deadline,
                         const Context& context);

}  // namespace hingewood::tree
