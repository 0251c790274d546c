#pragma once

#include <string>
#include <vector>

#include "core/parameter_table.hpp"
#include "hingewood/svm_params.hpp"

namespace hingewood {

ParameterTable<SvmParams> parameter_table(const SvmParams& params);

/// The coefficients that the chosen kernel's formula lacks.
std::vector<std::string> idle_parameters(const SvmParams& params);

}  // namespace hingewood
