#pragma once

#include "data/class_targets.hpp"
#include "hingewood/context.hpp"
#include "hingewood/kernel_svm.hpp"

namespace hingewood {

/// Fits one machine for each pair of classes. The cells of `rows` are finite and `params` is valid.
/// It is nu-SVC if `params.nu` is set, and a hard margin if C is infinite. The calibration is left
/// empty. `start`, if not null, is an earlier fit to begin from; any other data does no harm.
/// Throws unless two classes have weight, for a hard margin unless they are separable, and if a
/// precomputed kernel is not square.
KernelSvm fit_kernel_classifier(const Matrix& rows, const ClassTargets& targets,
                                const SvmParams& params, const KernelSvm* start,
                                const Context& context);

}  // namespace hingewood
