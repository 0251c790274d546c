#include "svm/kernel/precomputed_kernel.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"

namespace hingewood::svm {
namespace {

/// Calls `use` with a function from a row and a column to the dense matrix's cell.
template <class Use>
void with_cells(const Matrix& matrix, const Use& use) {
  matrix.visit([&]<class View>(const View& view) {
    if constexpr (!View::sparse) {
      use([&](std::size_t row, std::size_t column) -> double {
        return view.row(row)[static_cast<std::ptrdiff_t>(column) * view.column_stride];
      });
    }
  });
}

}  // namespace

template <class Visit>
void PrecomputedKernel::sweep(RowList few, RowList many, const Visit& visit) const {
  const auto columns = gather(rows_, many);
  with_cells(values_, [&](const auto& cell) {
    parallel_blocks(many.size(), 1024, [&](std::size_t begin, std::size_t end) {
      context_->throw_if_cancelled();
      for (std::size_t index = 0; index < few.size(); ++index) {
        const std::size_t row = rows_[few[index]];
        for (std::size_t place = begin; place < end; ++place) {
          const double value = cell(row, columns[place]);
          visit(index, place, symmetric_ ? value : (value + cell(columns[place], row)) / 2);
        }
      }
    });
  });
}

void PrecomputedKernel::long_rows(RowList rows, RowList columns,
                                  std::span<double* const> out) const {
  sweep(rows, columns,
        [&](std::size_t row, std::size_t column, double value) { out[row][column] = value; });
}

void PrecomputedKernel::add_sums(RowList rows, RowList terms, std::span<const double> weights,
                                 double* sums) const {
  sweep(terms, rows, [&](std::size_t term, std::size_t row, double value) {
    sums[row] += weights[term] * value;
  });
}

double PrecomputedKernel::length(std::size_t row) const {
  double diagonal = 0;
  with_cells(values_, [&](const auto& cell) { diagonal = cell(rows_[row], rows_[row]); });
  return std::sqrt(std::abs(diagonal));
}

double asymmetry(const Matrix& values, RowList rows) {
  constexpr std::size_t tile = 32;  // Reading down a column stays within the cache.
  std::vector<double> differences(block_count(rows.size(), tile));
  std::vector<double> sizes(differences.size());
  with_cells(values, [&](const auto& cell) {
    parallel_blocks(rows.size(), tile, [&](std::size_t begin, std::size_t end) {
      double difference = 0;
      double size = 0;
      for (const std::size_t column : rows.first(end)) {
        for (const std::size_t row : rows.subspan(begin, end - begin)) {
          difference = std::max(difference, std::abs(cell(row, column) - cell(column, row)));
          size = std::max({size, std::abs(cell(row, column)), std::abs(cell(column, row))});
        }
      }
      differences[begin / tile] = difference;
      sizes[begin / tile] = size;
    });
  });
  const double difference = std::ranges::max(differences);
  return difference == 0 ? 0 : difference / std::ranges::max(sizes);
}

}  // namespace hingewood::svm
