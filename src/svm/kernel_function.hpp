#pragma once

#include <span>

#include "hingewood/kernel_svm.hpp"

namespace hingewood {

/// x . z on the rows as they are: a linear kernel that is not centred.
inline constexpr KernelFunction plain_product = {
    .kind = Kernel::poly, .gamma = 1, .degree = 1, .coef0 = 0};

/// Settles gamma on the training rows. Empty `weights` mean 1 for each row.
KernelFunction choose_kernel(const SvmParams& params, const Matrix& rows,
                             std::span<const double> weights);

}  // namespace hingewood
