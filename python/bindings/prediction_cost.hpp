#pragma once

#include <cstddef>

#include "hingewood/model.hpp"

namespace hingewood::python {

/// Roughly how many operations the prediction of these rows takes.
inline double prediction_cost(const Model& model, std::size_t rows) {
  constexpr std::size_t per_tree = 100;
  std::size_t per_row = model.trees().size() * (per_tree + model.labels().size());
  if (const KernelSvm* svm = model.kernel_svm()) {
    per_row = svm->support_vectors.stored_count() + svm->coefficients.size();
  } else if (const LinearSvm* linear = model.linear_svm()) {
    per_row = linear->weights.size();
  }
  per_row += model.schema().width + (model.reports().size() * (model.has_probabilities() ? 64 : 1));
  return static_cast<double>(rows) * static_cast<double>(per_row);
}

}  // namespace hingewood::python
