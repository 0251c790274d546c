#pragma once

#include "hingewood/context.hpp"
#include "svm/kernel/coded_rows.hpp"
#include "svm/kernel/kernel_source.hpp"
#include "svm/kernel/packed_panel.hpp"

namespace hingewood::svm {

/// Kernel values from the rows themselves, by the SIMD tiles.
template <class Real>
class ComputedKernel : public KernelSource<Real> {
 public:
  /// Row i is `rows[i]` of the matrix.
  ComputedKernel(const RowCoding& coding, simd::RowFormat format, const Matrix& matrix,
                 RowList rows, const Context& context);

  [[nodiscard]] const CodedRows<Real>& rows() const { return rows_; }

  void block(RowList rows, RowList columns, Real* out, std::size_t stride) const override;
  void long_rows(RowList rows, RowList columns, std::span<Real* const> out) const override;
  void add_sums(RowList rows, RowList terms, std::span<const double> weights,
                double* sums) const override;
  [[nodiscard]] double cost() const override { return cost_; }
  [[nodiscard]] double length(std::size_t row) const override;
  [[nodiscard]] double roundings() const override;

 private:
  [[nodiscard]] std::size_t panel_rows() const;

  /// Calls `visit(panel, its first place in few, begin, end)` to cover every pair of a row of `few`
  /// and a place below `many`. Each range of places sees the panels in order.
  template <class Visit>
  void sweep(std::size_t many, RowList few, const Visit& visit) const;

  CodedRows<Real> rows_;
  const simd::TileKernels<Real>* kernels_;
  const Context* context_;
  KernelFunction function_;
  double cost_;
};

/// A linear kernel, whose sums go through w and so take one pass over the rows.
class LinearKernel final : public ComputedKernel<double> {
 public:
  using ComputedKernel::ComputedKernel;

  void add_sums(RowList rows, RowList terms, std::span<const double> weights,
                double* sums) const override;

  /// A pass costs about as much as one value for each row, so nothing is worth caching.
  [[nodiscard]] double cost() const override { return 1; }
};

}  // namespace hingewood::svm
