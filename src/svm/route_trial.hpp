#pragma once

#include "data/targets.hpp"
#include "hingewood/context.hpp"
#include "hingewood/matrix.hpp"
#include "hingewood/svm_params.hpp"

namespace hingewood::svm {

/// Whether landmarks clearly beat cells on held-out rows, in a trial of both at a quarter of their
/// usual size on a sample of the prepared `rows`. It takes seconds. `params` are an exact fit's.
bool landmarks_beat_cells(const Matrix& rows, const data::Targets& targets, const SvmParams& params,
                          const Context& context);

}  // namespace hingewood::svm
