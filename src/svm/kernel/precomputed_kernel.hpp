#pragma once

#include <vector>

#include "hingewood/context.hpp"
#include "hingewood/matrix.hpp"
#include "svm/kernel/kernel_source.hpp"

namespace hingewood::svm {

/// Kernel values read in place from a dense, square matrix.
class PrecomputedKernel final : public KernelSource<double> {
 public:
  /// Row i is `rows[i]` of the matrix. Unless it is `symmetric`, its symmetric part stands for it.
  PrecomputedKernel(Matrix values, std::vector<std::size_t> rows, bool symmetric,
                    const Context& context)
      : values_(std::move(values)),
        rows_(std::move(rows)),
        symmetric_(symmetric),
        context_(&context) {}

  void long_rows(RowList rows, RowList columns, std::span<double* const> out) const override;
  void add_sums(RowList rows, RowList terms, std::span<const double> weights,
                double* sums) const override;
  [[nodiscard]] double cost() const override { return 16; }
  [[nodiscard]] double length(std::size_t row) const override;
  [[nodiscard]] double roundings() const override { return 2; }

 private:
  /// Calls `visit(place in few, place in many, value)`, reading along the rows of `few`.
  template <class Visit>
  void sweep(RowList few, RowList many, const Visit& visit) const;

  Matrix values_;
  std::vector<std::size_t> rows_;
  bool symmetric_;
  const Context* context_;
};

/// The largest difference between a dense, square matrix and its transpose on `rows`, as a share of
/// its largest cell there.
double asymmetry(const Matrix& values, RowList rows);

}  // namespace hingewood::svm
