#pragma once

#include "hingewood/cross_validation.hpp"

namespace hingewood {

/// Refuses examples that cannot be scored, and groups that do not match them.
void check_examples(const Examples& examples, const FoldOptions& options);

/// Holds out about `fraction` of the rows with weight: of each class, or in whole groups.
Split hold_out(const Examples& examples, double fraction, const FoldOptions& options);

}  // namespace hingewood
