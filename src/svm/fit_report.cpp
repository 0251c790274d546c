#include <cmath>

#include "hingewood/kernel_svm.hpp"

namespace hingewood {

double FitReport::duality_gap() const {
  return objective == dual_objective ? 0 : (objective - dual_objective) / std::abs(objective);
}

FitReport combine(std::span<const FitReport> reports) {
  FitReport total;
  for (const FitReport& report : reports) {
    total.objective += report.objective;
    total.dual_objective += report.dual_objective;
    total.converged = total.converged && report.converged;
    total.iterations += report.iterations;
  }
  return total;
}

}  // namespace hingewood
