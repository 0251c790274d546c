#pragma once

#include <cstddef>
#include <vector>

#include "hingewood/fit_report.hpp"
#include "hingewood/matrix.hpp"
#include "hingewood/svm_params.hpp"

namespace hingewood {

/// A kernel with every coefficient settled.
struct KernelFunction {
  Kernel kind = Kernel::rbf;
  double gamma = 1;
  int degree = 3;
  double coef0 = 0;
};

/// A fitted kernel SVM, with the layout and signs of scikit-learn's attributes.
///
/// It has one decision function for each pair of classes: (0, 1), (0, 2), ..., (1, 2), .... With
/// two classes a positive value means class 1; with more, it means the pair's first class.
/// A regressor or a one-class SVM has one function, one count and one row of coefficients.
struct KernelSvm {
  KernelFunction kernel;
  /// Prepared (encoded and scaled) rows, grouped by class. With a precomputed kernel they are
  /// sparse rows with no cells, as wide as there were training rows.
  Matrix support_vectors;
  /// The training row of each support vector.
  std::vector<std::size_t> support;
  /// The number of support vectors of each class.
  std::vector<std::size_t> support_counts;
  /// Row-major, (classes - 1) x support vectors. A vector of class i has its coefficient against
  /// class j in row j if j < i, and else in row j - 1.
  std::vector<double> coefficients;
  std::vector<double> intercepts;  ///< One for each decision function.
  std::vector<FitReport> reports;  ///< One for each decision function.
  /// Whether the fit used kernel values in double precision, as prediction then does.
  bool needs_double = false;
  /// One for each decision function of a classifier with probabilities, and else empty.
  std::vector<Sigmoid> calibration = {};
  /// If so the model is approximate, and its vectors are landmarks that all functions share: they
  /// are no training rows, so `support` is empty and each of `support_counts` is zero, and
  /// `coefficients` has one row for each decision function.
  bool has_landmarks = false;
};

/// The normal vector of each decision function of an SVM with a linear kernel, one to a row.
/// It is sparse if the support vectors are.
Matrix linear_weights(const KernelSvm& svm);

}  // namespace hingewood
