#pragma once

#include <memory>

#include "core/buffer.hpp"
#include "hingewood/kernel_svm.hpp"
#include "svm/kernel/computed_kernel.hpp"

namespace hingewood::svm {

/// The kernel values of every pair of a matrix's rows, in single precision, for many fits to read.
class KernelMatrix {
 public:
  /// Null unless reading them is much faster than computing them, and they fit in `bytes`.
  /// It uses the caller's threads.
  static std::shared_ptr<const KernelMatrix> compute(const KernelFunction& function,
                                                     const Matrix& rows, double bytes,
                                                     const Context& context);

  [[nodiscard]] bool holds(const KernelFunction& function) const {
    return function.kind == function_.kind && function.gamma == function_.gamma &&
           function.degree == function_.degree && function.coef0 == function_.coef0;
  }

  [[nodiscard]] const float* row(std::size_t index) const { return &values_[index * stride_]; }

  /// As `KernelPredictor::decision_values`, for some of the rows that `svm` was fitted among.
  void decision_values(const KernelSvm& svm, RowList rows, std::span<double> out) const;

 private:
  KernelFunction function_;
  std::size_t stride_ = 0;
  Buffer<float> values_;
};

/// A fit's view of a `KernelMatrix`.
class StoredKernel final : public KernelSource<float> {
 public:
  /// Row i is `rows[i]` of the matrix, and row i of `computed`. All three must outlive this.
  StoredKernel(const KernelMatrix& matrix, RowList rows, const ComputedKernel<float>& computed)
      : matrix_(&matrix), rows_(rows), computed_(&computed) {}

  void long_rows(RowList rows, RowList columns, std::span<float* const> out) const override;
  void add_sums(RowList rows, RowList terms, std::span<const double> weights,
                double* sums) const override;
  [[nodiscard]] double cost() const override { return 16; }
  [[nodiscard]] double length(std::size_t row) const override { return computed_->length(row); }
  [[nodiscard]] double roundings() const override { return computed_->roundings(); }

 private:
  const KernelMatrix* matrix_;
  RowList rows_;
  const ComputedKernel<float>* computed_;
};

}  // namespace hingewood::svm
