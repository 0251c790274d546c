#pragma once

#include "core/kind_traits.hpp"
#include "hingewood/params.hpp"

namespace hingewood::model {

KindTraits traits_of(const Params& params, Task task);

}  // namespace hingewood::model
