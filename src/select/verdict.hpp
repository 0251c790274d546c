#pragma once

#include "hingewood/tuning.hpp"

namespace hingewood {

/// Fills in the verdict and the advice from the scores. `noise` is the best trial's.
void pass_verdict(Tuning& tuning, const Params& params, double noise);

}  // namespace hingewood
