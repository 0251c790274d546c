#pragma once

#include "svm/computed_kernel.hpp"

namespace hingewood {

/// A linear kernel, whose sums go through w and so take one pass over the rows.
class LinearKernel final : public ComputedKernel<double> {
 public:
  using ComputedKernel::ComputedKernel;

  void add_sums(RowList rows, RowList terms, std::span<const double> weights,
                double* sums) const override;

  /// A pass costs about as much as one value for each row, so nothing is worth caching.
  [[nodiscard]] double cost() const override { return 1; }
};

}  // namespace hingewood
