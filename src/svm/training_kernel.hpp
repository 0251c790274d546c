#pragma once

#include <memory>
#include <vector>

#include "hingewood/context.hpp"
#include "svm/computed_kernel.hpp"
#include "svm/row_coding.hpp"

namespace hingewood {

/// The kernel over a fit's rows, in the precisions that its problems turn out to need.
class TrainingKernel {
 public:
  /// Row i is `rows[i]` of the matrix, which must outlive this.
  TrainingKernel(const KernelFunction& kernel, const Matrix& matrix, std::vector<std::size_t> rows,
                 Precision precision, const Context& context);

  /// Null where floats are known to be too short, or would save no time.
  [[nodiscard]] const KernelSource<float>* single() const { return single_.get(); }

  /// Whether a row's influence fades with distance.
  [[nodiscard]] bool is_local() const { return coding_.kernel().kind == Kernel::rbf; }

  /// Whether the user has ruled out double precision.
  [[nodiscard]] bool single_only() const { return precision_ == Precision::single; }

  /// A kernel in double precision whose row i is `rows[i]` of this one.
  [[nodiscard]] std::unique_ptr<KernelSource<double>> in_double(RowList rows) const;

  /// A bound on the error of a single-precision value, to within a small factor.
  [[nodiscard]] double single_error() const { return single_error_; }

  /// The rounding error of a row's values grows with this.
  [[nodiscard]] double norm(std::size_t row) const { return single_->rows().norm(row); }

  /// A linear kernel is computed on centred rows. This is what the intercept of
  /// `sum_i weights[i] K(rows[i], x)` gains on the original ones, if the weights sum to zero.
  [[nodiscard]] double intercept_shift(RowList rows, std::span<const double> weights) const;

 private:
  void try_single();

  const Matrix* matrix_;
  const Context* context_;
  std::vector<std::size_t> rows_;
  RowCoding coding_;
  Precision precision_;
  std::unique_ptr<ComputedKernel<float>> single_;
  double single_error_ = 0;
};

}  // namespace hingewood
