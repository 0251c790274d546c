#pragma once

#include "svm/certificate.hpp"
#include "svm/dual_problem.hpp"
#include "svm/solver_settings.hpp"
#include "svm/training_kernel.hpp"

namespace hingewood {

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

}  // namespace hingewood
