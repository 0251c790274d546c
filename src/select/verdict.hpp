#pragma once

#include "select/judge.hpp"

namespace hingewood {

/// 0 at the baseline, and 1 without any error.
double skill(Metric metric, double score, double baseline);

/// Fills in the verdict and the advice, from the scores and the outcome of the best point,
/// `params`.
void pass_verdict(Tuning& tuning, const Params& params, const Outcome& best, const Judge& judge,
                  const Context& context);

}  // namespace hingewood
