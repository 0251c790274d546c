#pragma once

#include <vector>

#include "core/kind_traits.hpp"
#include "core/parameter_table.hpp"
#include "hingewood/linear_params.hpp"

namespace hingewood {

ParameterTable<LinearParams> parameter_table(const LinearParams& params);

/// See `unused_params`.
std::vector<UnusedParam> unused_parameters(const LinearParams& params, Task task);

KindTraits kind_traits(const LinearParams& params, Task task);

}  // namespace hingewood
