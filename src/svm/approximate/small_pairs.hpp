#pragma once

#include "data/targets.hpp"
#include "hingewood/kernel_svm.hpp"
#include "hingewood/svm_params.hpp"
#include "linear/summed/summed_fit.hpp"

namespace hingewood::svm {

/// Among three or more classes, solves each pair of small ones on its whitened rows, and gives the
/// solution to `fit`. A row is whitened once for all its pairs, whereas sums cost each pair the
/// cube of the landmarks in every step.
void fit_small_pairs(const KernelFunction& kernel, const Matrix& landmarks, const Matrix& rows,
                     const data::Targets& targets, const SvmParams& params, linear::SummedFit& fit,
                     const Context& context);

}  // namespace hingewood::svm
