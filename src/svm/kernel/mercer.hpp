#pragma once

#include "svm/kernel/training_kernel.hpp"

namespace hingewood::svm {

/// False if the kernel is seen not to be positive semi-definite. Where that is in doubt, a few
/// hundred rows are tried: all, or else some of `suspects` and some of the `row_count` in all.
bool seems_mercer(const TrainingKernel& kernel, std::size_t row_count, RowList suspects);

}  // namespace hingewood::svm
