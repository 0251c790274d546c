#pragma once

#include "linear/referee.hpp"

/// Each method improves the iterate, which the referee has just judged, until the referee is
/// content or the method has no more to give. The referee has then judged the iterate again.
namespace hingewood {

/// For the L2 penalty and every shape. `is_near` says that the iterate is a rough solution.
void run_newton(const LinearProblem& problem, const LinearSettings& settings, bool is_near,
                Iterate& iterate, Referee& referee);

/// For the L1 penalty, with the squared or the logistic shape.
void run_orthant_newton(const LinearProblem& problem, const LinearSettings& settings,
                        Iterate& iterate, Referee& referee);

/// For the L2 penalty and every shape but the logistic. It gives up when it is slow.
/// `squared_norms` are those of the rows.
void run_coordinate_descent(const LinearProblem& problem, const LinearSettings& settings,
                            std::span<const double> squared_norms, Iterate& iterate,
                            Referee& referee);

}  // namespace hingewood
