#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "core/stop.hpp"
#include "hingewood/fit_report.hpp"
#include "svm/solver/dual_solver.hpp"

namespace hingewood::svm {

/// The coefficients that are not zero, by rising row of the training kernel.
using Coefficients = std::vector<std::pair<std::size_t, double>>;

/// The term of the row, or else of the next that has one.
inline auto term_from(const Coefficients& coefficients, std::size_t row) {
  return std::ranges::lower_bound(coefficients, row, {}, &Coefficients::value_type::first);
}

/// One fitted decision function.
struct Machine {
  Coefficients coefficients;
  double intercept = 0;
  FitReport report;
  Stop stop = Stop::converged;
  bool used_double = false;
  bool has_only_nu = false;  ///< Its formulation has no C.
  bool inseparable = false;  ///< A hard margin that does not exist.
  bool collapsed = false;    ///< A nu formulation whose optimum is w = 0.
};

/// Solves the problem, from near `start` if that has any terms.
Machine fit_machine(DualProblem problem, const Coefficients& start, const TrainingKernel& kernel,
                    const SolverSettings& settings);

}  // namespace hingewood::svm
