#include "svm/kernel/kernel_function.hpp"

#include <cmath>
#include <numeric>
#include <vector>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "data/rows_per_block.hpp"

namespace hingewood::svm {
namespace {

double total_weight(const Matrix& rows, std::span<const double> weights) {
  return weights.empty() ? static_cast<double>(rows.rows())
                         : std::accumulate(weights.begin(), weights.end(), 0.0);
}

/// The weighted mean of `term(cell)` over all cells, the zeros of sparse rows included.
template <class Term>
double mean_of_cells(const Matrix& rows, std::span<const double> weights, Term term) {
  const std::size_t block = std::min<std::size_t>(
      256, data::rows_per_block(rows.stored_count() / std::max<std::size_t>(rows.rows(), 1)));
  std::vector<double> sums(block_count(rows.rows(), block));
  parallel_blocks(rows.rows(), block, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      const double weight = weights.empty() ? 1 : weights[row];
      if (weight == 0) continue;
      double sum = 0;
      std::size_t zeros = rows.columns();
      rows.for_each_stored(row, [&](std::size_t, double cell) {
        sum += term(cell);
        --zeros;
      });
      sums[begin / block] +=
          weight * (sum + (zeros == 0 ? 0 : static_cast<double>(zeros) * term(0)));
    }
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0) /
         (total_weight(rows, weights) * static_cast<double>(rows.columns()));
}

double scaled_gamma(std::size_t columns, const CellSpread& cells) {
  const double variance = cells.variance;
  // What is left of constant data is the rounding of its mean.
  if (std::sqrt(variance) <= 1e-14 * std::abs(cells.mean) && std::isfinite(variance)) return 1;
  const double gamma = 1 / (static_cast<double>(columns) * variance);
  if (!std::isnormal(gamma)) {
    fail("gamma=scale is out of range, because the variance of the data is {}; scale the columns",
         variance);
  }
  return gamma;
}

}  // namespace

CellSpread cell_spread(const SvmParams& params, const Matrix& rows,
                       std::span<const double> weights) {
  if (!has_gamma(params.kernel) || params.gamma.rule != Gamma::Rule::scale) return {};
  const double mean = mean_of_cells(rows, weights, [](double cell) { return cell; });
  const double variance =
      mean_of_cells(rows, weights, [mean](double cell) { return (cell - mean) * (cell - mean); });
  return {total_weight(rows, weights), mean, variance};
}

void CellSpread::add(const CellSpread& other) {
  if (other.weight == 0) return;
  weight += other.weight;
  const double share = other.weight / weight;
  const double gap = other.mean - mean;
  mean += share * gap;
  variance = ((1 - share) * (variance + (share * gap * gap))) + (share * other.variance);
}

KernelFunction choose_kernel(const SvmParams& params, const Matrix& rows,
                             std::span<const double> weights) {
  return choose_kernel(params, rows.columns(), cell_spread(params, rows, weights));
}

KernelFunction choose_kernel(const SvmParams& params, std::size_t columns,
                             const CellSpread& cells) {
  KernelFunction kernel = {params.kernel, params.gamma.value, params.degree, params.coef0};
  if (!has_gamma(params.kernel)) {
    kernel.gamma = 1;
  } else if (params.gamma.rule == Gamma::Rule::automatic) {
    kernel.gamma = 1 / static_cast<double>(columns);
  } else if (params.gamma.rule == Gamma::Rule::scale) {
    kernel.gamma = scaled_gamma(columns, cells);
  }
  return kernel;
}

}  // namespace hingewood::svm
