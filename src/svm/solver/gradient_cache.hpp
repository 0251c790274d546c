#pragma once

#include <vector>

#include "svm/kernel/kernel_source.hpp"
#include "svm/solver/dual_problem.hpp"

namespace hingewood::svm {

/// The kernel sums at the end of a fit, from which a fit with another C gets its first gradient.
///
/// Most variables either keep their value or grow with C, so only the others need kernel values.
class GradientCache {
 public:
  /// `noise` is the error that the fit's own sums added to the point's gradient.
  void keep(const DualProblem& problem, const DualPoint& point, double noise, bool in_double);

  /// Sets the point's gradient, unless computing it afresh is as fast or much more exact. The
  /// problem has the rows and the kernel of the one that was kept. Either way the sums are spent.
  template <class Real>
  bool restore_gradient(const DualProblem& problem, DualPoint& point,
                        const KernelSource<Real>& kernel);

  /// The error that the gradient last given has inherited.
  [[nodiscard]] double inherited_noise() const { return noise_; }

 private:
  std::vector<double> values_;
  std::vector<double> sums_;
  double largest_bound_ = 0;
  double noise_ = 0;
  bool in_double_ = false;
};

}  // namespace hingewood::svm
