#include "svm/kernel/mercer.hpp"

#include <Eigen/Cholesky>

#include "svm/kernel/kernel_function.hpp"

namespace hingewood::svm {

bool seems_mercer(const TrainingKernel& kernel, std::size_t row_count, RowList suspects) {
  if (is_always_mercer(kernel.function().kind, kernel.function().coef0)) return true;
  if (!kernel.is_symmetric()) return false;

  constexpr std::size_t most_rows = 400;
  auto sample = first_rows(row_count);
  if (row_count > most_rows) {
    sample = spread_sample(sample, most_rows / 4);
    for (const std::size_t row : spread_sample(suspects, most_rows / 2)) sample.push_back(row);
  }
  const auto rows = first_rows(sample.size());
  const std::size_t stride = round_up(rows.size(), simd::row_alignment);
  Eigen::MatrixXd padded(stride, rows.size());
  kernel.in_double(sample)->block(rows, rows, padded.data(), stride);
  Eigen::MatrixXd block = padded.topRows(padded.cols());

  // A factor exists if no eigenvalue is below -shift, which allows for values rounded to floats.
  const double shift = 3e-7 * block.norm();
  block.diagonal().array() += shift;
  return shift == 0 || block.llt().info() == Eigen::Success;
}

}  // namespace hingewood::svm
