#include "svm/mercer.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/parallel.hpp"
#include "svm/growing_cholesky.hpp"

namespace hingewood {

bool seems_mercer(const TrainingKernel& kernel, std::size_t row_count, RowList suspects) {
  const KernelFunction& function = kernel.function();
  if (function.kind == Kernel::linear || function.kind == Kernel::rbf ||
      (function.kind == Kernel::poly && function.coef0 >= 0)) {
    return true;
  }
  if (!kernel.is_symmetric()) return false;

  constexpr std::size_t most_rows = 400;
  auto sample = first_rows(row_count);
  if (row_count > most_rows) {
    sample = spread_sample(sample, most_rows / 4);
    for (const std::size_t row : spread_sample(suspects, most_rows / 2)) sample.push_back(row);
  }
  const std::size_t size = sample.size();
  const std::size_t stride = round_up(size, simd::row_alignment);
  std::vector<double> block(size * stride);
  const auto rows = first_rows(size);
  kernel.in_double(sample)->block(rows, rows, block.data(), stride);

  // A factor exists if no eigenvalue is below -shift, which allows for values rounded to floats.
  double squares = 0;
  for (const std::size_t row : rows) {
    for (const double value : std::span(block).subspan(row * stride, size))
      squares += value * value;
  }
  const double shift = 3e-7 * std::sqrt(squares);
  GrowingCholesky factor(size);
  return shift == 0 || std::ranges::all_of(rows, [&](std::size_t row) {
           const double* values = &block[row * stride];
           return factor.append({values, values + row}, values[row] + shift, 0);
         });
}

}  // namespace hingewood
