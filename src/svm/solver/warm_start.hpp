#pragma once

#include "hingewood/kernel_svm.hpp"

namespace hingewood::svm {

class KernelMatrix;
struct PathState;

/// Earlier work that shortens a fit without changing its optimum.
struct WarmStart {
  WarmStart(const KernelSvm* earlier = nullptr) : svm(earlier) {}

  const KernelSvm* svm;                  ///< A fit to begin from; one on other data does no harm.
  const KernelMatrix* matrix = nullptr;  ///< Of the same rows; used if it is the fit's kernel.
  PathState* memory = nullptr;           ///< Read, and left for the next fit.
};

}  // namespace hingewood::svm
