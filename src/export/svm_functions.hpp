#pragma once

#include <cstdint>
#include <optional>

#include "model/parts.hpp"
#include "svm/predict/expansion.hpp"

namespace hingewood::exporting {

/// How decision values become a prediction; docs/export-json.md defines each.
enum class SvmOutput : std::uint8_t { value, inlier, sign, votes, scores, highest, probability };

/// Every kind of SVM in one form: f(x) = intercept + the sum of its terms, for a prepared row x.
struct SvmFunctions : svm::Expansion {
  SvmFunctions(const Model& model, const model::KernelModel& own);
  SvmFunctions(const Model& model, const model::LocalModel& own);
  SvmFunctions(const Model& model, const model::LinearModel& own);

  const model::SvmModel* fitted;  ///< It has the intercepts and the calibration.
  SvmOutput rule;
  /// Without one, K is the dot product, and function i is vector i with the weight 1.
  std::optional<KernelFunction> kernel;
  bool has_landmarks = false;

  /// With cells, f(x) is the weighted mean of those that reach x, each with its own terms.
  struct Cells {
    const svm::CellTree* tree;
    std::vector<std::size_t> vector_starts = {0};
    std::vector<double> intercepts = {};  ///< Row-major: cells x functions.
  };
  std::optional<Cells> cells;
};

}  // namespace hingewood::exporting
