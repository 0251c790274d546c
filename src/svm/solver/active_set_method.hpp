#pragma once

#include <cstdint>

#include "core/function_ref.hpp"
#include "simd/smo.hpp"

namespace hingewood::svm {

/// Solves a working set's problem by an active-set method, whose pivots move all free variables at
/// once. It is exact up to rounding, and its time does not grow with C as that of SMO does.
///
/// Before each pivot it asks `may_go_on(its multiplications)`; stopping early still leaves a
/// better point than the first. Returns the number of pivots.
std::int64_t run_active_set_method(const simd::Subproblem<double>& problem,
                                   FunctionRef<bool(double)> may_go_on);

}  // namespace hingewood::svm
