#include "svm/training_kernel.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.hpp"

namespace hingewood {
namespace {

/// Up to here a fit takes about a millisecond either way.
constexpr std::size_t always_double_rows = 400;

/// The largest kernel value, and how many roundings of its size an error may amount to.
struct Magnitude {
  double value = 1;
  double roundings = 2;
};

Magnitude magnitude(const KernelFunction& kernel, const CodedRows<float>& rows) {
  double norm = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) norm = std::max(norm, rows.norm(row));
  if (kernel.kind == Kernel::linear) return {.value = norm};
  if (kernel.kind == Kernel::poly) {
    return {std::pow(norm + std::abs(kernel.coef0), kernel.degree), 1.0 + kernel.degree};
  }
  const bool exact = kernel.kind == Kernel::rbf && rows.view().format == simd::RowFormat::lattice;
  return {.roundings = 2 + (exact ? 0 : norm)};
}

}  // namespace

TrainingKernel::TrainingKernel(const KernelFunction& kernel, const Matrix& matrix,
                               std::vector<std::size_t> rows, Precision precision,
                               const Context& context)
    : matrix_(&matrix),
      context_(&context),
      rows_(std::move(rows)),
      coding_(kernel, matrix, rows_),
      precision_(precision) {
  if (single_only() || (precision == Precision::automatic && rows_.size() > always_double_rows)) {
    try_single();
  }
}

void TrainingKernel::try_single() {
  const auto holds_in = [&](simd::RowFormat format) {
    single_.reset();
    single_ = std::make_unique<ComputedKernel<float>>(coding_, format, *matrix_, rows_, *context_);
    return single_->rows().holds_all();
  };
  const bool holds = (coding_.lattice_step() > 0 && holds_in(simd::RowFormat::lattice)) ||
                     holds_in(coding_.format());
  if (!holds && single_only()) {
    fail(
        "the kernel's values are too large for precision=single; scale the columns, or use "
        "precision=auto");
  }
  const auto [value, roundings] = magnitude(coding_.kernel(), single_->rows());
  const double relative_error = roundings * std::numeric_limits<float>::epsilon();
  single_error_ = value * relative_error;
  if (!single_only() && (!holds || relative_error > 1e-3 || value < 1e-15)) single_.reset();
}

std::unique_ptr<KernelSource<double>> TrainingKernel::in_double(RowList rows) const {
  auto kernel = std::make_unique<ComputedKernel<double>>(coding_, coding_.format(), *matrix_,
                                                         gather(rows_, rows), *context_);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (kernel->rows().holds(row)) continue;
    fail(
        "the kernel overflows on row {} (counting from 0); scale the columns, or lower gamma or "
        "degree",
        rows_[rows[row]]);
  }
  return kernel;
}

double TrainingKernel::intercept_shift(RowList rows, std::span<const double> weights) const {
  if (coding_.kernel().kind != Kernel::linear) return 0;
  std::vector<double> normal(coding_.width());
  for (std::size_t index = 0; index < rows.size(); ++index) {
    coding_.for_each_centred(*matrix_, rows_[rows[index]], [&](std::size_t column, double cell) {
      normal[column] += weights[index] * cell;
    });
  }
  return -std::inner_product(normal.begin(), normal.end(), coding_.centre().begin(), 0.0);
}

}  // namespace hingewood
