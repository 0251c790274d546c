#pragma once

#include <span>

#include "hingewood/kernel_svm.hpp"

namespace hingewood {

/// Settles gamma on the training rows. Empty `weights` mean 1 for each row.
KernelFunction choose_kernel(const SvmParams& params, const Matrix& rows,
                             std::span<const double> weights);

}  // namespace hingewood
