#pragma once

#include "svm/dual_problem.hpp"
#include "svm/kernel_source.hpp"
#include "svm/training_kernel.hpp"

/// How much of a gradient is rounding error.
namespace hingewood {

/// From the sizes of the terms alone. The true error is seldom larger.
template <class Real>
double estimated_noise(const DualProblem& problem, const DualPoint& point,
                       const KernelSource<Real>& kernel);

/// The largest error that computing a sample of `indices` again in double finds in a gradient that
/// single precision has summed.
double measured_noise(const DualProblem& problem, const DualPoint& point,
                      const TrainingKernel& kernel, RowList indices);

}  // namespace hingewood
