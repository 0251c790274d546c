#pragma once

#include <vector>

#include "core/parameter_table.hpp"
#include "hingewood/tree_params.hpp"

namespace hingewood {

ParameterTable<TreeParams> parameter_table(const TreeParams& params);

/// See `unused_params`.
std::vector<UnusedParam> idle_parameters(const TreeParams& params, Task task);

}  // namespace hingewood
