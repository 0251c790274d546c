#pragma once

#include <cstddef>
#include <vector>

#include "hingewood/kernel_svm.hpp"

namespace hingewood::svm {

/// Decision functions as a list of terms: f[function](x) += weight K(vectors[vector], x).
struct Expansion {
  struct Term {
    std::size_t vector;
    std::size_t function;
    double weight;
  };

  Matrix vectors;
  std::vector<Term> terms;  ///< In the order of their vectors.
};

/// The SVM's terms that are not zero.
Expansion expand(const KernelSvm& svm);

/// The same functions of a linear kernel, with one term each.
Expansion collapse(const KernelSvm& svm);

}  // namespace hingewood::svm
