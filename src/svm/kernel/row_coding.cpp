#include "svm/kernel/row_coding.hpp"

#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "core/fail.hpp"
#include "core/order_statistics.hpp"
#include "core/parallel.hpp"

namespace hingewood::svm {
namespace {

/// Each column's median is taken of this many rows, which wide dense rows make costly.
std::size_t sample_size(const Matrix& matrix) {
  return matrix.is_sparse() ? 63
                            : std::clamp<std::size_t>((65536 / (matrix.columns() + 1)) | 1U, 3, 63);
}

}  // namespace

RowCoding::RowCoding(const KernelFunction& kernel, const Matrix& matrix, RowList rows)
    : kernel_(kernel) {
  choose_columns(matrix, rows);
  const auto sample = spread_sample(rows, sample_size(matrix));
  if (kernel.kind == Kernel::rbf || kernel.kind == Kernel::linear) choose_centre(matrix, sample);
  choose_format(matrix, sample);
}

double RowCoding::cost(simd::RowFormat format) const {
  const auto columns = static_cast<double>(width());
  if (format == simd::RowFormat::dense) return columns;
  if (format == simd::RowFormat::lattice) return (0.55 * columns) + 4;
  // A sparse product loads a vector for each multiplication, from further away if the panel is big.
  return (width() <= 128 ? 1.4 : 3) * cells_per_row_;
}

void RowCoding::choose_columns(const Matrix& matrix, RowList rows) {
  std::size_t kept = matrix.columns();
  if (matrix.is_sparse() && kept > (matrix.stored_count() / 4) + 1024) {
    used_columns_ = {0};  // Never empty, which would mean all.
    for (const std::size_t row : rows) {
      matrix.for_each_stored(row,
                             [&](std::size_t column, auto) { used_columns_.push_back(column); });
    }
    std::ranges::sort(used_columns_);
    used_columns_.erase(std::ranges::unique(used_columns_).begin(), used_columns_.end());
    used_columns_.shrink_to_fit();
    kept = used_columns_.size();
  }
  constexpr std::size_t limit = std::numeric_limits<std::uint32_t>::max();
  if (kept > limit) fail("the data uses {} columns; a kernel SVM takes up to {}", kept, limit);
  centre_.resize(kept);
}

void RowCoding::choose_centre(const Matrix& matrix, RowList sample) {
  // Only a column that is mostly not zero can have another median.
  std::vector<std::uint8_t> filled(width());
  for (const std::size_t row : sample) {
    for_each_centred(matrix, row,
                     [&](std::size_t column, double cell) { filled[column] += cell != 0 ? 1 : 0; });
  }
  std::size_t size = 0;
  std::vector<std::size_t> starts(width());
  const auto is_full = [&](std::size_t column) { return 2U * filled[column] > sample.size(); };
  for (std::size_t column = 0; column < width(); ++column) {
    if (is_full(column)) starts[column] = std::exchange(size, size + sample.size());
  }
  std::vector<double> cells(size);
  for (std::size_t index = 0; index < sample.size(); ++index) {
    for_each_centred(matrix, sample[index], [&](std::size_t column, double cell) {
      if (is_full(column)) cells[starts[column] + index] = cell;
    });
  }
  parallel_blocks(width(), 2048, [&](std::size_t begin, std::size_t end) {
    for (std::size_t column = begin; column < end; ++column) {
      if (is_full(column))
        centre_[column] = upper_median(std::span(cells).subspan(starts[column], sample.size()));
    }
  });
  for (std::size_t column = 0; column < width(); ++column) {
    if (centre_[column] != 0) shifted_columns_.push_back(column);
  }
}

void RowCoding::choose_format(const Matrix& matrix, RowList sample) {
  std::vector<double> sizes;
  for (const std::size_t row : sample) {
    for_each_centred(matrix, row, [&](std::size_t, double cell) {
      if (cell != 0) sizes.push_back(std::abs(cell));
    });
  }
  if (!sample.empty()) {
    cells_per_row_ = static_cast<double>(sizes.size()) / static_cast<double>(sample.size());
  }
  if (sizes.empty()) sizes.push_back(0);
  const auto [smallest, largest] = std::ranges::minmax(sizes);
  // Only dense rows can sum distances directly, which is worth a slower product.
  const bool is_far =
      kernel_.kind == Kernel::rbf && kernel_.gamma * largest * largest > 1e3 * far_norm;
  if ((is_far ? 32 : 1) * cost(simd::RowFormat::sparse) < cost(format_))
    format_ = simd::RowFormat::sparse;
  if (largest == 0 || cost(simd::RowFormat::lattice) >= cost(format_)) return;

  const double steps = std::round(largest / smallest);
  if (steps > 1024) return;
  const double step = largest / steps;
  const double slack = 3 * std::numeric_limits<float>::epsilon() * largest;
  const auto on_lattice = [&](double size) {
    return std::abs(size - (step * std::floor((size / step) + 0.5))) <= slack;
  };
  if (std::ranges::all_of(sizes, on_lattice)) {
    lattice_step_ = step;
    lattice_slack_ = slack;
  }
}

}  // namespace hingewood::svm
