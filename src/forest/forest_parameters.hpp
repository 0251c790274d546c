#pragma once

#include <vector>

#include "core/parameter_table.hpp"
#include "hingewood/tree_params.hpp"

namespace hingewood {

ParameterTable<ForestParams> parameter_table(const ForestParams& params);

/// See `unused_params`.
std::vector<UnusedParam> idle_parameters(const ForestParams& params, Task task);

}  // namespace hingewood
