#pragma once

#include "hingewood/cross_validation.hpp"

namespace hingewood {

/// Refuses examples that cannot be scored, and groups that do not match them.
void check_examples(const Examples& examples, const FoldOptions& options);

}  // namespace hingewood
