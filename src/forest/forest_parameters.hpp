#pragma once

#include <vector>

#include "core/kind_traits.hpp"
#include "core/parameter_table.hpp"
#include "hingewood/tree_params.hpp"

namespace hingewood {

ParameterTable<ForestParams> parameter_table(const ForestParams& params);

/// See `unused_params`.
std::vector<UnusedParam> unused_parameters(const ForestParams& params, Task task);

KindTraits kind_traits(const ForestParams& params, Task task);

}  // namespace hingewood
