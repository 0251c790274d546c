#pragma once

#include <span>

#include "hingewood/kernel_svm.hpp"

namespace hingewood::svm {

/// x . z on the rows as they are: a linear kernel that is not centred.
inline constexpr KernelFunction plain_product = {
    .kind = Kernel::poly, .gamma = 1, .degree = 1, .coef0 = 0};

inline bool has_gamma(Kernel kernel) {
  return kernel != Kernel::linear && kernel != Kernel::precomputed;
}

/// Whether the kernel is positive semi-definite on any rows.
inline bool is_always_mercer(Kernel kernel, double coef0) {
  return kernel == Kernel::linear || kernel == Kernel::rbf ||
         (kernel == Kernel::poly && coef0 >= 0);
}

/// Settles gamma on the training rows. Empty `weights` mean 1 for each row.
KernelFunction choose_kernel(const SvmParams& params, const Matrix& rows,
                             std::span<const double> weights);

/// Of all cells together, by the weights of their rows.
struct CellSpread {
  double weight = 0;
  double mean = 0;
  double variance = 0;

  void add(const CellSpread& other);
};

/// `choose_kernel` in two steps, for rows in several places. The spread is left at zero unless
/// gamma needs it.
CellSpread cell_spread(const SvmParams& params, const Matrix& rows,
                       std::span<const double> weights);
KernelFunction choose_kernel(const SvmParams& params, std::size_t columns, const CellSpread& cells);

}  // namespace hingewood::svm
