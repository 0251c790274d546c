#pragma once

#include <span>

#include "core/deadline.hpp"
#include "select/cv_scorer.hpp"

/// Stacking with weights of 0 or more (Breiman, 1996).
namespace hingewood::select {

struct BlendChoice {
  BlendParams params;
  CvResult result;  ///< Each fold is scored with weights that the other folds chose.
};

struct Candidate {
  Model model;
  /// For the folds' held-out rows, one fold after another. Empty unless they were made already.
  Predictions out_of_fold = {};
};

/// Weighs the tuned `candidates` and extra trees by their predictions out of fold. It adds no
/// member after the `deadline`, and throws if that leaves fewer than two.
BlendChoice choose_blend(std::span<const Candidate> candidates, const CvScorer& scorer,
                         const Deadline& deadline, const Context& context);

}  // namespace hingewood::select
