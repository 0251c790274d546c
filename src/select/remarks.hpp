#pragma once

#include <span>

#include "hingewood/comparison.hpp"
#include "select/test_set.hpp"

namespace hingewood::select {

/// Fills in `remarks` and `at_chance`. `results` are the contenders' on the test set.
void add_remarks(Comparison& comparison, const TestSet& test_set,
                 std::span<const TestSet::Result> results, const Context& context);

}  // namespace hingewood::select
