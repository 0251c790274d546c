#pragma once

#include "data/class_targets.hpp"
#include "hingewood/context.hpp"
#include "svm/head_start.hpp"

namespace hingewood {

/// Fits one machine for each pair of classes. The cells of `rows` are finite and `params` is valid.
/// It is nu-SVC if `params.nu` is set, and a hard margin if C is infinite. The calibration is left
/// empty.
/// Throws unless two classes have weight, for a hard margin unless they are separable, and if a
/// precomputed kernel is not square.
KernelSvm fit_kernel_classifier(const Matrix& rows, const ClassTargets& targets,
                                const SvmParams& params, const HeadStart& start,
                                const Context& context);

}  // namespace hingewood
