#pragma once

#include <span>

#include "data/targets.hpp"
#include "hingewood/context.hpp"
#include "svm/solver/warm_start.hpp"

/// Kernel SVMs with one decision function and no classes. The arguments are as for
/// `fit_kernel_classifier`, and some row has weight.
namespace hingewood::svm {

/// Epsilon-SVR, or nu-SVR if `params.nu` is set. Throws `ParameterError` for an infinite C.
KernelSvm fit_kernel_regressor(const Matrix& rows, const data::Targets& targets,
                               const SvmParams& params, const WarmStart& start,
                               const Context& context);

/// A decision value of zero or more means an inlier. `params.nu` defaults to 1/2.
KernelSvm fit_one_class(const Matrix& rows, std::span<const double> weights,
                        const SvmParams& params, const WarmStart& start, const Context& context);

}  // namespace hingewood::svm
