#include "hingewood/version.hpp"
#include "simd/targets.hpp"
#include "simd/vectorised.hpp"

// After the choice of targets.
#include <hwy/targets.h>

namespace hingewood {

bool simd::has_avx2() {
  // Asking the CPU takes microseconds in a virtual machine.
  static const bool has = (hwy::SupportedTargets() & HWY_AVX2) != 0;
  return has;
}

std::string_view simd_target() {
  return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
}

}  // namespace hingewood
