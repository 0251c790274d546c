#pragma once

#include <string_view>

namespace hingewood {

std::string_view version();

/// The instruction set that the kernels use on this CPU, such as "AVX2".
std::string_view simd_target();

}  // namespace hingewood
