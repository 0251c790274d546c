#pragma once

#include <cstddef>
#include <vector>

#include "hingewood/examples.hpp"

namespace hingewood::model {

/// The rows whose value lies over twenty times as far from the median as all the others do, such as
/// 9999 for "unknown". They are at most one, or a hundredth of the rows. The farthest is first.
std::vector<std::size_t> wild_targets(const Examples& examples);

void warn_of_wild_targets(const Examples& examples, const Context& context);

}  // namespace hingewood::model
