#pragma once

#include "hingewood/model.hpp"

namespace hingewood {

/// Regression for more than two numbers of which some have a fraction, for whole numbers that are
/// spread as counts are, and for more than twenty whole numbers unless they count up from 0 or 1
/// and repeat. Otherwise classification.
Task infer_task(const Classes& target);

}  // namespace hingewood
