#include "svm/solver/growing_cholesky.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace hingewood::svm {
namespace {

auto as_matrix(const double* values, std::size_t size, std::size_t stride) {
  using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto count = static_cast<Eigen::Index>(size);
  return Eigen::Map<const RowMajor, 0, Eigen::OuterStride<>>(
      values, count, count, Eigen::OuterStride<>(static_cast<Eigen::Index>(stride)));
}

}  // namespace

void GrowingCholesky::solve_lower(std::span<double> values) const {
  Eigen::Map<Eigen::VectorXd> vector(values.data(), std::ssize(values));
  as_matrix(factor_.data(), size_, stride_).triangularView<Eigen::Lower>().solveInPlace(vector);
}

void GrowingCholesky::solve_upper(std::span<double> values) const {
  Eigen::Map<Eigen::VectorXd> vector(values.data(), std::ssize(values));
  as_matrix(factor_.data(), size_, stride_)
      .transpose()
      .triangularView<Eigen::Upper>()
      .solveInPlace(vector);
}

bool GrowingCholesky::append(std::vector<double> entries, double diagonal, double least_pivot) {
  solve_lower(entries);
  const double pivot =
      diagonal - std::inner_product(entries.begin(), entries.end(), entries.begin(), 0.0);
  if (!(pivot > least_pivot)) return false;
  std::ranges::copy(entries, &at(size_, 0));
  at(size_, size_) = std::sqrt(pivot);
  ++size_;
  return true;
}

void GrowingCholesky::remove(std::size_t row) {
  // Each later row moves up, and so reaches one column past the diagonal. Rotations undo that.
  --size_;
  std::vector<std::pair<double, double>> rotations;
  for (std::size_t later = row; later < size_; ++later) {
    std::copy_n(&at(later + 1, 0), later + 2, &at(later, 0));
    double* entry = &at(later, row);
    for (const auto& [cosine, sine] : rotations) {
      const double rotated = (cosine * entry[0]) + (sine * entry[1]);
      entry[1] = (cosine * entry[1]) - (sine * entry[0]);
      *entry++ = rotated;
    }
    const double length = std::hypot(entry[0], entry[1]);
    rotations.emplace_back(entry[0] / length, entry[1] / length);
    entry[0] = length;
  }
}

}  // namespace hingewood::svm
