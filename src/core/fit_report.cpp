#include "hingewood/fit_report.hpp"

namespace hingewood {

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
