#pragma once

#include "hingewood/kernel_svm.hpp"

namespace hingewood {

class KernelMatrix;

/// Earlier work that shortens a fit without changing its optimum.
struct HeadStart {
  HeadStart(const KernelSvm* earlier = nullptr) : svm(earlier) {}

  const KernelSvm* svm;  ///< A fit to begin from; one on other data does no harm.
  const KernelMatrix* matrix =
      nullptr;  ///< Of the same rows. It is used if it is the fit's kernel.
};

}  // namespace hingewood
