#pragma once

#include "data/targets.hpp"
#include "hingewood/params.hpp"

namespace hingewood::model {

/// The parameters with a number for each automatic `C` and `epsilon` that the task uses. Those of a
/// regressor follow the unit of its `targets`, so that the fit is the same in any unit.
SvmParams with_target_scale(SvmParams params, Task task, const data::Targets& targets);
LinearParams with_target_scale(LinearParams params, Task task, const data::Targets& targets);

}  // namespace hingewood::model
