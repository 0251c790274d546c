#pragma once

#include <vector>

#include "core/kind_traits.hpp"
#include "core/parameter_table.hpp"
#include "hingewood/svm_params.hpp"

namespace hingewood {

ParameterTable<SvmParams> parameter_table(const SvmParams& params);

/// See `unused_params`.
std::vector<UnusedParam> unused_parameters(const SvmParams& params, Task task);

KindTraits kind_traits(const SvmParams& params, Task task);

}  // namespace hingewood
