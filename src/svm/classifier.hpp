#pragma once

#include "data/targets.hpp"
#include "hingewood/context.hpp"
#include "svm/solver/warm_start.hpp"

namespace hingewood::svm {

/// Fits one machine for each pair of classes. The cells of `rows` are finite and `params` is valid.
/// It is nu-SVC if `params.nu` is set, and a hard margin if C is infinite. The calibration is left
/// empty.
/// Throws unless two classes have weight, for a hard margin unless they are separable, and if a
/// precomputed kernel is not square.
KernelSvm fit_kernel_classifier(const Matrix& rows, const data::Targets& targets,
                                const SvmParams& params, const WarmStart& start,
                                const Context& context);

}  // namespace hingewood::svm
