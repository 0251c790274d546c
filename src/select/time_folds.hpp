#pragma once

#include <vector>

#include "hingewood/cross_validation.hpp"

/// Splits that only score rows later than those learnt from. Rows of one time stay together.
namespace hingewood::select {

/// Forward chaining: each period but the first is scored by all that came before it.
std::vector<Split> folds_in_time(const Examples& examples, const FoldOptions& options);

/// Holds out about the latest `fraction` of the rows with weight.
Split hold_out_latest(const Examples& examples, double fraction, const FoldOptions& options);

}  // namespace hingewood::select
