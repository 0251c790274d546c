#include "svm/predict/expansion.hpp"

#include <algorithm>

#include "svm/one_vs_one.hpp"

namespace hingewood::svm {

Expansion expand(const KernelSvm& svm) {
  const std::size_t class_count = svm.support_counts.size();
  const std::size_t vector_count = svm.support_vectors.rows();
  Expansion expansion = {.vectors = svm.support_vectors, .terms = {}};
  for (std::size_t landmark = 0; svm.has_landmarks && landmark < vector_count; ++landmark) {
    for (std::size_t function = 0; function < svm.intercepts.size(); ++function) {
      const double weight = svm.coefficients[(function * vector_count) + landmark];
      if (weight != 0) expansion.terms.push_back({landmark, function, weight});
    }
  }
  std::size_t vector = 0;
  for (std::size_t own = 0; own < class_count; ++own) {
    for (const std::size_t end = vector + svm.support_counts[own]; vector < end; ++vector) {
      for (std::size_t line = 0; line < std::max<std::size_t>(class_count - 1, 1); ++line) {
        const double weight = svm.coefficients[(line * vector_count) + vector];
        if (weight == 0) continue;
        const ClassPair pair = {std::min(own, line), line < own ? own : line + 1};
        expansion.terms.push_back({vector, place_of(pair, class_count), weight});
      }
    }
  }
  return expansion;
}

Expansion collapse(const KernelSvm& svm) {
  Expansion expansion = {.vectors = linear_weights(svm), .terms = {}};
  for (std::size_t function = 0; function < svm.intercepts.size(); ++function) {
    expansion.terms.push_back({function, function, 1});
  }
  return expansion;
}

}  // namespace hingewood::svm
