#include "svm/kernel/training_kernel.hpp"

#include <limits>
#include <numeric>

#include "core/fail.hpp"
#include "svm/kernel/precomputed_kernel.hpp"

namespace hingewood::svm {
namespace {

/// Up to both of these a fit takes a few milliseconds either way.
constexpr std::size_t always_double_rows = 400;
constexpr double always_double_products = 4e7;

Matrix as_dense(const Matrix& matrix) {
  if (!matrix.is_sparse()) return matrix;
  std::vector<double> cells(matrix.rows() * matrix.columns());
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    matrix.read_row(row, std::span(cells).subspan(row * matrix.columns(), matrix.columns()));
  }
  return Matrix::dense(std::move(cells), matrix.rows(), matrix.columns());
}

}  // namespace

TrainingKernel::TrainingKernel(const KernelFunction& kernel, Matrix matrix,
                               std::vector<std::size_t> rows, Precision precision,
                               const Context& context, const KernelMatrix* shared)
    : function_(kernel),
      matrix_(std::move(matrix)),
      context_(&context),
      rows_(std::move(rows)),
      precision_(precision) {
  if (kernel.kind == Kernel::precomputed) {
    accept_precomputed();
    return;
  }
  coding_.emplace(kernel, matrix_, rows_);
  const double products = product_cost() * static_cast<double>(rows_.size() * rows_.size());
  const bool saves_time =
      (rows_.size() > always_double_rows || products > always_double_products) &&
      kernel.kind != Kernel::linear;
  if (single_only() || (precision == Precision::automatic && saves_time)) try_single();
  if (single_ && shared != nullptr && shared->holds(kernel))
    stored_ = std::make_unique<StoredKernel>(*shared, rows_, *single_);
}

void TrainingKernel::accept_precomputed() {
  if (matrix_.rows() != matrix_.columns()) {
    fail(
        "a precomputed kernel must be a square matrix, and this is {} x {}; give each row's kernel "
        "values against every training row",
        matrix_.rows(), matrix_.columns());
  }
  if (single_only()) {
    fail<ParameterError>(
        "precision=single does not apply to a precomputed kernel; leave it at auto");
  }
  matrix_ = as_dense(matrix_);
  asymmetry_ = asymmetry(matrix_, rows_);
}

void TrainingKernel::try_single() {
  const auto holds_in = [&](simd::RowFormat format) {
    single_.reset();
    single_ = std::make_unique<ComputedKernel<float>>(*coding_, format, matrix_, rows_, *context_);
    return single_->rows().holds_all();
  };
  const bool holds = (coding_->lattice_step() > 0 && holds_in(simd::RowFormat::lattice)) ||
                     holds_in(coding_->format());
  if (single_only()) {
    if (holds) return;
    fail(
        "the kernel's values are too large for precision=single; scale the columns, or use "
        "precision=auto");
  }
  const bool too_rough = single_->roundings() * std::numeric_limits<float>::epsilon() > 1e-3;
  if (!holds || too_rough || single_->largest_value(first_rows(rows_.size())) < 1e-15)
    single_.reset();
}

std::unique_ptr<KernelSource<double>> TrainingKernel::in_double(RowList rows) const {
  auto listed = gather(rows_, rows);
  if (!coding_) {
    return std::make_unique<PrecomputedKernel>(matrix_, std::move(listed), asymmetry_ < 1e-15,
                                               *context_);
  }
  const auto format = coding_->format();
  auto kernel =
      function_.kind == Kernel::linear
          ? std::make_unique<LinearKernel>(*coding_, format, matrix_, listed, *context_)
          : std::make_unique<ComputedKernel<double>>(*coding_, format, matrix_, listed, *context_);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (kernel->rows().holds(row)) continue;
    fail(
        "the kernel overflows on row {} (counting from 0); scale the columns, or lower gamma or "
        "degree",
        listed[row]);
  }
  return kernel;
}

double TrainingKernel::intercept_shift(RowList rows, std::span<const double> weights) const {
  if (function_.kind != Kernel::linear) return 0;
  std::vector<double> normal(coding_->width());
  for (std::size_t index = 0; index < rows.size(); ++index) {
    coding_->for_each_centred(matrix_, rows_[rows[index]], [&](std::size_t column, double cell) {
      normal[column] += weights[index] * cell;
    });
  }
  return -std::inner_product(normal.begin(), normal.end(), coding_->centre().begin(), 0.0);
}

}  // namespace hingewood::svm
