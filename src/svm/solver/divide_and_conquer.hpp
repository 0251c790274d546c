#pragma once

#include <cstdint>
#include <vector>

#include "svm/kernel/kernel_source.hpp"
#include "svm/solver/dual_problem.hpp"
#include "svm/solver/solver_settings.hpp"

namespace hingewood::svm {

/// Whether `start_from_regions` applies and is likely to save time, given a local kernel.
bool suits_regions(const DualProblem& problem, double kernel_cost, const SolverSettings& settings);

/// Divides the rows into regions of neighbours, and solves each roughly and alone. Returns the
/// steps taken.
///
/// A variable reaches its bound only together with a neighbour of the other sign, which a working
/// set drawn from all rows seldom holds. Regions find those pairs at a fraction of the cost.
template <class Real>
std::int64_t start_from_regions(const DualProblem& problem, const KernelSource<Real>& kernel,
                                const SolverSettings& settings, std::vector<Variable>& variables);

}  // namespace hingewood::svm
