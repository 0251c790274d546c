#include "export/svm_functions.hpp"

#include <map>
#include <utility>

#include "data/schema.hpp"
#include "svm/expansion.hpp"

namespace hingewood {
namespace {

SvmOutput rule_of(const Model& model) {
  if (model.task() == Task::regress) return SvmOutput::value;
  if (model.task() == Task::outliers) return SvmOutput::inlier;
  if (model.has_probabilities()) return SvmOutput::probability;
  if (model.labels().size() == 2) return SvmOutput::sign;
  const auto* params = std::get_if<SvmParams>(&model.params());
  if (params == nullptr) return SvmOutput::highest;
  return params->break_ties ? SvmOutput::scores : SvmOutput::votes;
}

/// The functions are linear in a row of kernel values.
Matrix precomputed_weights(const KernelSvm& svm) {
  std::vector<std::map<std::size_t, double>> rows(svm.intercepts.size());
  for (const auto& term : expand(svm).terms)
    rows[term.function][svm.support[term.vector]] += term.weight;
  std::vector<double> values;
  std::vector<std::int64_t> indices;
  std::vector<std::int64_t> starts = {0};
  for (const auto& row : rows) {
    for (const auto& [column, weight] : row) {
      indices.push_back(static_cast<std::int64_t>(column));
      values.push_back(weight);
    }
    starts.push_back(std::ssize(values));
  }
  return Matrix::sparse(std::move(values), std::move(indices), std::move(starts),
                        svm.support_vectors.columns());
}

}  // namespace

SvmFunctions svm_functions(const Model& model) {
  const KernelSvm* svm = model.kernel_svm();
  const LinearSvm* linear = model.linear_svm();
  const auto& intercepts = svm != nullptr ? svm->intercepts : linear->intercepts;
  const auto& calibration = svm != nullptr ? svm->calibration : linear->calibration;
  const std::vector<Contrast> contrasts = model.contrasts();
  SvmFunctions all = {.rule = rule_of(model),
                      .scheme = svm != nullptr ? Scheme::pairs : Scheme::rest};
  if (svm == nullptr) {
    all.vectors = Matrix::dense(linear->weights, intercepts.size(), encoded_width(model.schema()));
  } else if (svm->kernel.kind == Kernel::linear) {
    all.vectors = linear_weights(*svm);
  } else if (svm->kernel.kind == Kernel::precomputed) {
    all.vectors = precomputed_weights(*svm);
  } else {
    all.kernel = svm->kernel;
    all.vectors = svm->support_vectors;
  }
  for (std::size_t index = 0; index < intercepts.size(); ++index) {
    SvmFunction function = {.intercept = intercepts[index]};
    if (!contrasts.empty()) function.contrast = contrasts[index];
    if (!calibration.empty()) function.calibration = calibration[index];
    if (!all.kernel) {
      function.vectors = {index};
      function.coefficients = {1};
    }
    all.functions.push_back(std::move(function));
  }
  if (!all.kernel) return all;
  for (const auto& term : expand(*svm).terms) {
    all.functions[term.function].vectors.push_back(term.vector);
    all.functions[term.function].coefficients.push_back(term.weight);
  }
  return all;
}

}  // namespace hingewood
