#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "hingewood/model.hpp"
#include "model/svm_predictor.hpp"

namespace hingewood {

/// How decision values become a prediction; docs/export.md defines each.
enum class SvmOutput : std::uint8_t { value, inlier, sign, votes, scores, highest, probability };

/// f(x) = intercept + the sum of coefficient K(vector, x), for a prepared row x.
struct SvmFunction {
  double intercept = 0;
  std::vector<std::size_t> vectors = {};
  std::vector<double> coefficients = {};
  std::optional<Contrast> contrast = {};
  std::optional<Sigmoid> calibration = {};
};

/// Every kind of SVM in one form.
struct SvmFunctions {
  SvmOutput rule = SvmOutput::value;
  Scheme scheme = Scheme::pairs;
  /// Without one, K is the dot product, and function i is vector i with the coefficient 1.
  std::optional<KernelFunction> kernel = {};
  Matrix vectors = {};
  std::vector<SvmFunction> functions = {};
};

/// `model` is an SVM.
SvmFunctions svm_functions(const Model& model);

}  // namespace hingewood
