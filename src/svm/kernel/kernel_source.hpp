#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "core/parallel.hpp"
#include "core/row_list.hpp"
#include "core/transpose.hpp"
#include "simd/kernel_tiles.hpp"

namespace hingewood::svm {

/// The one seam between the solver and whatever computes kernel values.
///
/// Calls are thread-safe, use the caller's threads, and give the same bits for any thread count.
template <class Real>
class KernelSource {
 public:
  KernelSource() = default;
  KernelSource(const KernelSource&) = delete;
  KernelSource& operator=(const KernelSource&) = delete;
  virtual ~KernelSource() = default;

  /// `out[i * stride + j] = K(rows[i], columns[j])`. It may write finite values past the end of
  /// each row, up to the next multiple of `simd::row_alignment`.
  virtual void block(RowList rows, RowList columns, Real* out, std::size_t stride) const {
    std::vector<Real*> starts(rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) starts[row] = out + (row * stride);
    long_rows(rows, columns, starts);
  }

  /// `out[i][j] = K(rows[i], columns[j])`, for few rows and many columns.
  virtual void long_rows(RowList rows, RowList columns, std::span<Real* const> out) const = 0;

  /// `sums[i] += sum over j of weights[j] K(rows[i], terms[j])`.
  virtual void add_sums(RowList rows, RowList terms, std::span<const double> weights,
                        double* sums) const = 0;

  /// The cost of one value, in vector multiplications.
  [[nodiscard]] virtual double cost() const = 0;

  /// The product of two rows' lengths bounds their value.
  [[nodiscard]] virtual double length(std::size_t row) const = 0;

  /// How many roundings of that bound the error of a value may amount to.
  [[nodiscard]] virtual double roundings() const = 0;

  [[nodiscard]] double largest_value(RowList rows) const {
    double longest = 0;
    for (const std::size_t row : rows) longest = std::max(longest, length(row));
    return longest * longest;
  }
};

/// `kernel.block` of `rows` with themselves, in little more than half the time if values are
/// costly.
template <class Real>
void symmetric_block(const KernelSource<Real>& kernel, RowList rows, Real* out,
                     std::size_t stride) {
  // Each band of columns is computed from the diagonal down, and mirrored.
  const std::size_t band = (rows.size() < 2048 ? 1 : 4) * simd::row_alignment;
  parallel_blocks(rows.size(), band, [&](std::size_t begin, std::size_t end) {
    kernel.block(rows.subspan(begin), rows.subspan(begin, end - begin),
                 out + (begin * stride) + begin, stride);
    transpose(rows.size() - end, end - begin, lines_at(out + (end * stride) + begin, stride),
              lines_at(out + (begin * stride) + end, stride));
  });
}

}  // namespace hingewood::svm
