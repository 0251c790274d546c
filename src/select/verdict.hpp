#pragma once

#include "select/cv_scorer.hpp"

namespace hingewood::select {

/// 0 at the baseline, and 1 without any error.
double skill(Metric metric, double score, double baseline);

/// Fills in the verdict and the advice, from the scores of the best point, `params`.
void set_verdict(Tuning& tuning, const Params& params, const CvResult& best, const CvScorer& scorer,
                 const Context& context);

}  // namespace hingewood::select
