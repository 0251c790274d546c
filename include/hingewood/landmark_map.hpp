#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "hingewood/context.hpp"
#include "hingewood/kernel_svm.hpp"

namespace hingewood {

/// The kernel that an SVM with these parameters has on these rows. `weights` may be empty.
KernelFunction settle_kernel(const Matrix& rows, std::span<const double> weights,
                             const SvmParams& params, const Context& context = {});

/// The landmarks that an SVM with these parameters has on these rows. If there are fewer distinct
/// rows than `n_landmarks`, they are all of those, sorted.
Matrix find_landmarks(const Matrix& rows, std::span<const double> weights, const SvmParams& params,
                      const Context& context = {});

/// Turns a row into one feature for each landmark. Immutable, and cheap to copy.
///
/// The features are the row's kernel values k against the landmarks. Whitened, they are U^-T k,
/// where U'U holds the kernel values among the landmarks, and their dot products approximate the
/// kernel (the Nystrom method).
class LandmarkMap {
 public:
  /// The kernel is rbf or poly, or without whitening also sigmoid.
  LandmarkMap(const KernelFunction& kernel, const Matrix& landmarks, bool whiten,
              const Context& context = {});

  [[nodiscard]] std::size_t feature_count() const;

  /// Fills row-major `out`, of float or double. The arithmetic is double for both.
  template <class Real>
  void transform(const Matrix& rows, std::span<Real> out, const Context& context = {}) const;

 private:
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

}  // namespace hingewood
