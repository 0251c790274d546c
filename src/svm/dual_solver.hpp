#pragma once

#include <array>
#include <vector>

#include "svm/certificate.hpp"
#include "svm/dual_problem.hpp"
#include "svm/solver_settings.hpp"
#include "svm/training_kernel.hpp"

namespace hingewood {

struct DualSolution {
  DualPoint point;
  Certificate certificate;
  Stop stop = Stop::converged;
  std::int64_t steps = 0;
  bool used_double = false;
};

/// Solves in single precision while its measured error is harmless, and else goes on in double.
DualSolution solve_dual(const DualProblem& problem, const TrainingKernel& kernel,
                        const SolverSettings& settings);

}  // namespace hingewood
