#pragma once

#include "hingewood/context.hpp"
#include "model/learner.hpp"

namespace hingewood {

/// A loss that is linear in the error needs a C in the target's unit. This warns if a regressor on
/// scaled columns has the default C, and that is too small to reach its targets.
void warn_of_wide_target(const SvmParams& params, const Lesson& lesson, const Context& context);
void warn_of_wide_target(const LinearParams& params, const Lesson& lesson, const Context& context);

}  // namespace hingewood
