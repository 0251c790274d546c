#pragma once

#include "hingewood/kernel_svm.hpp"

namespace hingewood {

class KernelMatrix;
struct PathMemory;

/// Earlier work that shortens a fit without changing its optimum.
struct HeadStart {
  HeadStart(const KernelSvm* earlier = nullptr) : svm(earlier) {}

  const KernelSvm* svm;  ///< A fit to begin from; one on other data does no harm.
  const KernelMatrix* matrix =
      nullptr;                   ///< Of the same rows. It is used if it is the fit's kernel.
  PathMemory* memory = nullptr;  ///< Read, and left for the next fit.
};

}  // namespace hingewood
