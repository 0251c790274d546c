#pragma once

#include <string>
#include <vector>

#include "core/parameter_table.hpp"
#include "hingewood/svm_params.hpp"

namespace hingewood {

ParameterTable<SvmParams> parameter_table(const SvmParams& params);

/// See `unused_params`.
std::vector<UnusedParam> idle_parameters(const SvmParams& params, Task task);

}  // namespace hingewood
