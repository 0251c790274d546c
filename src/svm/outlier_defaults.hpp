#pragma once

#include <span>

#include "hingewood/context.hpp"
#include "hingewood/matrix.hpp"
#include "hingewood/svm_params.hpp"

namespace hingewood::svm {

/// The parameters of a one-class SVM that flags about 5% of new clean rows: that `nu`, and in place
/// of `gamma=scale` an RBF kernel that is wide enough for so many rows. `weights` may be empty.
SvmParams with_outlier_defaults(SvmParams params, const Matrix& rows,
                                std::span<const double> weights, const Context& context);

}  // namespace hingewood::svm
