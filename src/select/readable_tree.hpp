#pragma once

#include "hingewood/comparison.hpp"
#include "select/test_set.hpp"

namespace hingewood::select {

/// Gives the comparison, which has its winner, its `readable` tree and a remark on what that gives
/// up. `won` is the winner's result, and `seen` are the rows that it was fitted on.
void add_readable_tree(Comparison& comparison, const Examples& seen, const FoldOptions& folds,
                       const TestSet& test_set, const TestSet::Result& won, double seconds,
                       const Context& context);

}  // namespace hingewood::select
