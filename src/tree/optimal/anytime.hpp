#pragma once

#include <functional>

#include "tree/optimal/search.hpp"

namespace hingewood::tree {

/// As `search_tree` for all the rows, but good whenever it stops. It first improves `start` by
/// searches of less depth, each of which costs little beside the next.
SearchResult search_anytime(const SearchProblem& problem, Subtree start, int depth,
                            std::int64_t& steps,
                            const std::function<void(const SearchResult&)>& on_round);

}  // namespace hingewood::tree
