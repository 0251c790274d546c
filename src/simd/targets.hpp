#pragma once

// Include this before Highway. The kernels keep vectors in arrays, which the scalable instruction
// sets do not allow; those CPUs use NEON or plain code. SSSE3 is not worth its compile time.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
