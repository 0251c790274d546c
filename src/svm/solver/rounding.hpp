#pragma once

#include "svm/kernel/kernel_source.hpp"
#include "svm/kernel/training_kernel.hpp"
#include "svm/solver/dual_problem.hpp"

/// How much of a gradient is rounding error.
namespace hingewood::svm {

/// From the sizes of the terms alone. The true error is seldom larger.
template <class Real>
double estimated_noise(const DualProblem& problem, const DualPoint& point,
                       const KernelSource<Real>& kernel);

/// Equal rows have equal errors, which add up as those of one heavier row would. This is how many
/// times larger that makes a sum of errors over the support, in single precision: 1 or more.
double repetition_factor(const DualProblem& problem, const DualPoint& point,
                         const TrainingKernel& kernel);

/// The largest error that computing a sample of `indices` again in double finds in a gradient that
/// single precision has summed.
double measured_noise(const DualProblem& problem, const DualPoint& point,
                      const TrainingKernel& kernel, RowList indices);

}  // namespace hingewood::svm
