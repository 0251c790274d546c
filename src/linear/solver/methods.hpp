#pragma once

#include "linear/solver/solver.hpp"

/// Each method improves the iterate, which the monitor has just evaluated, until the monitor ends
/// the fit or the method stalls. The monitor has then evaluated the iterate again.
namespace hingewood::linear {

/// As one-hot columns give. Coordinate descent then spends its time on reaching each row, and a
/// pass of Newton's method over all of them costs far less.
inline bool has_many_short_rows(const Design& design) {
  return design.rows() >= 4 * design.columns() && design.typical_cells() <= 32;
}

/// For the L2 penalty and every shape. `is_near` says that the iterate is a rough solution.
void run_newton(const LinearProblem& problem, const LinearSettings& settings, bool is_near,
                Iterate& iterate, GapMonitor& monitor);

/// For the L1 penalty, with the squared or the logistic shape.
void run_orthant_newton(const LinearProblem& problem, const LinearSettings& settings,
                        Iterate& iterate, GapMonitor& monitor);

/// For the L2 penalty and every shape but the logistic. It gives up when it is slow.
/// `squared_norms` are those of the rows.
void run_coordinate_descent(const LinearProblem& problem, const LinearSettings& settings,
                            std::span<const double> squared_norms, Iterate& iterate,
                            GapMonitor& monitor);

/// For the hinge with the L2 penalty and a free intercept. It gives up when it is slow.
void run_smo(const LinearProblem& problem, const GramMatrix& gram, Iterate& iterate,
             GapMonitor& monitor);

}  // namespace hingewood::linear
