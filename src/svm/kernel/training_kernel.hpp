#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "hingewood/context.hpp"
#include "svm/kernel/computed_kernel.hpp"
#include "svm/kernel/kernel_matrix.hpp"
#include "svm/kernel/row_coding.hpp"

namespace hingewood::svm {

/// The kernel over a fit's rows, in the precisions that its problems turn out to need.
class TrainingKernel {
 public:
  /// Row i is `rows[i]` of the matrix. Throws if a precomputed kernel is not square.
  TrainingKernel(const KernelFunction& kernel, Matrix matrix, std::vector<std::size_t> rows,
                 Precision precision, const Context& context, const KernelMatrix* shared = nullptr);

  [[nodiscard]] const KernelFunction& function() const { return function_; }
  [[nodiscard]] const Matrix& matrix() const { return matrix_; }
  [[nodiscard]] RowList rows() const { return rows_; }

  /// Null where floats are known to be too short, or would save no time.
  [[nodiscard]] const ComputedKernel<float>* single() const { return single_.get(); }

  /// `single()`, or the same values from a shared matrix.
  [[nodiscard]] const KernelSource<float>& fastest_single() const {
    if (stored_) return *stored_;
    return *single_;
  }

  /// Whether the user has ruled out double precision.
  [[nodiscard]] bool single_only() const { return precision_ == Precision::single; }

  /// A kernel in double precision whose row i is `rows[i]` of this one.
  [[nodiscard]] std::unique_ptr<KernelSource<double>> in_double(RowList rows) const;

  /// False if a precomputed kernel is further from its transpose than rounding explains.
  [[nodiscard]] bool is_symmetric() const { return asymmetry_ < 1e-5; }

  /// As `RowCoding::cost`. The kernel is not precomputed.
  [[nodiscard]] double product_cost() const { return coding_->cost(coding_->format()); }

  /// A linear kernel is computed on centred rows. This is what the intercept of
  /// `sum_i weights[i] K(rows[i], x)` gains on the original ones, if the weights sum to zero.
  [[nodiscard]] double intercept_shift(RowList rows, std::span<const double> weights) const;

 private:
  void accept_precomputed();
  void try_single();

  KernelFunction function_;
  Matrix matrix_;
  const Context* context_;
  std::vector<std::size_t> rows_;
  Precision precision_;
  std::optional<RowCoding> coding_;  ///< Unless the kernel is precomputed.
  std::unique_ptr<ComputedKernel<float>> single_;
  std::unique_ptr<StoredKernel> stored_;
  double asymmetry_ = 0;
};

}  // namespace hingewood::svm
