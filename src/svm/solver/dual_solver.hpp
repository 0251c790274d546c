#pragma once

#include "core/stop.hpp"
#include "svm/kernel/training_kernel.hpp"
#include "svm/solver/certificate.hpp"
#include "svm/solver/dual_problem.hpp"
#include "svm/solver/solver_settings.hpp"

namespace hingewood::svm {

struct DualSolution {
  DualPoint point;
  Rounding rounding;
  Certificate certificate;
  Stop stop = Stop::converged;
  std::int64_t steps = 0;
  bool collapsed = false;  ///< The optimum of a homogeneous problem is w = 0.
};

/// Solves in single precision while its measured error is harmless, and else goes on in double,
/// where exact steps take turns with SMO. It always ends.
DualSolution solve_dual(DualProblem problem, const TrainingKernel& kernel,
                        const SolverSettings& settings);

}  // namespace hingewood::svm
