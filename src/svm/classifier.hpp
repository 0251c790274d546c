#pragma once

#include "data/class_targets.hpp"
#include "hingewood/context.hpp"
#include "hingewood/kernel_svm.hpp"

namespace hingewood {

/// Fits one machine for each pair of classes. The cells of `rows` are finite and `params` is valid.
/// Throws unless two classes have weight.
KernelSvm fit_kernel_classifier(const Matrix& rows, const ClassTargets& targets,
                                const SvmParams& params, const Context& context);

}  // namespace hingewood
