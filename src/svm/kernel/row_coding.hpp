#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "core/row_list.hpp"
#include "hingewood/kernel_svm.hpp"
#include "simd/kernel_tiles.hpp"

namespace hingewood::svm {

/// Beyond this gamma |x|^2, the RBF kernel's |x|^2 + |z|^2 - 2 x . z cancels too many digits.
inline constexpr double far_norm = 1e3;

/// How a set of rows is rewritten for the kernel tiles, chosen from a sample of them.
///
/// RBF and linear kernels subtract each column's median. That keeps the digits of data far from
/// the origin, and turns a column that is mostly one value into one that is mostly zero.
class RowCoding {
 public:
  RowCoding(const KernelFunction& kernel, const Matrix& matrix, RowList rows);

  [[nodiscard]] const KernelFunction& kernel() const { return kernel_; }

  /// The number of coded columns. Very wide sparse data keeps only those that it uses.
  [[nodiscard]] std::size_t width() const { return centre_.size(); }
  [[nodiscard]] std::span<const double> centre() const { return centre_; }
  [[nodiscard]] std::size_t original_column(std::size_t coded) const {
    return used_columns_.empty() ? coded : used_columns_[coded];
  }

  /// Dense or sparse, whichever is faster.
  [[nodiscard]] simd::RowFormat format() const { return format_; }

  /// The step of a lattice that holds the sample and is faster than `format`, or else zero.
  [[nodiscard]] double lattice_step() const { return lattice_step_; }
  /// How far off the lattice a value may be: about the rounding error of a float.
  [[nodiscard]] double lattice_slack() const { return lattice_slack_; }

  /// The cost of a product in the given format, in vector multiplications.
  [[nodiscard]] double cost(simd::RowFormat format) const;

  /// Calls `visit(coded column, centred value)` in column order; it may skip zeros. Returns the
  /// sum of squares of the row's cells in columns that the coding dropped.
  template <class Visit>
  double for_each_centred(const Matrix& matrix, std::size_t row, Visit&& visit) const {
    if (!matrix.is_sparse() && used_columns_.empty()) {
      matrix.for_each_stored(row, [&visit, centre = centre_.data()](std::size_t column, auto cell) {
        visit(column, cell - centre[column]);
      });
      return 0;
    }
    double dropped = 0;
    auto shifted = shifted_columns_.begin();
    // True if the column itself is shifted.
    const auto visit_absent_before = [&](std::size_t column) {
      for (; shifted != shifted_columns_.end() && *shifted < column; ++shifted)
        visit(*shifted, -centre_[*shifted]);
      if (shifted == shifted_columns_.end() || *shifted != column) return false;
      ++shifted;
      return true;
    };
    matrix.for_each_stored(row, [&](std::size_t column, double cell) {
      const std::size_t coded = coded_column(column);
      if (coded == width()) {
        dropped += cell * cell;
        return;
      }
      // Reading the centre of every column of wide data would miss the cache.
      const bool is_shifted = visit_absent_before(coded);
      visit(coded, is_shifted ? cell - centre_[coded] : cell);
    });
    visit_absent_before(width());
    return dropped;
  }

 private:
  /// `width()` for a column that was dropped.
  [[nodiscard]] std::size_t coded_column(std::size_t column) const {
    if (used_columns_.empty()) return column;
    const auto found = std::ranges::lower_bound(used_columns_, column);
    return found != used_columns_.end() && *found == column ? found - used_columns_.begin()
                                                            : width();
  }

  void choose_columns(const Matrix& matrix, RowList rows);
  void choose_centre(const Matrix& matrix, RowList sample);
  void choose_format(const Matrix& matrix, RowList sample);

  KernelFunction kernel_;
  std::vector<std::size_t> used_columns_;  ///< Empty if all are kept.
  std::vector<double> centre_;
  std::vector<std::size_t> shifted_columns_;  ///< Those whose centre is not zero.
  simd::RowFormat format_ = simd::RowFormat::dense;
  double cells_per_row_ = 0;
  double lattice_step_ = 0;
  double lattice_slack_ = 0;
};

}  // namespace hingewood::svm
