#pragma once

#include <memory>
#include <span>

#include "hingewood/context.hpp"
#include "hingewood/kernel_svm.hpp"

namespace hingewood::svm {

/// A kernel SVM laid out for prediction. Immutable, and safe to share between threads.
class KernelPredictor {
 public:
  /// The sizes within `svm` agree with each other.
  explicit KernelPredictor(const KernelSvm& svm);

  /// Writes each row's decision values, one for each of the SVM's intercepts, row-major.
  /// `rows` is dense or sparse, finite, and as wide as the support vectors.
  /// A row's values do not depend on the other rows.
  void decision_values(const Matrix& rows, std::span<double> out, const Context& context) const;

 private:
  struct Layout;
  std::shared_ptr<const Layout> layout_;
};

}  // namespace hingewood::svm
