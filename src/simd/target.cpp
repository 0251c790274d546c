#include "hingewood/version.hpp"
#include "simd/targets.hpp"

// After the choice of targets.
#include <hwy/targets.h>

namespace hingewood {

std::string_view simd_target() {
  return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
}

}  // namespace hingewood
