#pragma once

#include <vector>

#include "svm/kernel/training_kernel.hpp"
#include "svm/solver/dual_problem.hpp"
#include "svm/solver/solver_settings.hpp"

namespace hingewood::svm {

/// The linear solver's coefficients, if it applies and is the faster way; else empty. Rows clear of
/// the margin are exactly at zero or at a bound, so the sum may be slightly off zero.
std::vector<double> linear_start(const DualProblem& problem, const TrainingKernel& kernel,
                                 const SolverSettings& settings);

}  // namespace hingewood::svm
