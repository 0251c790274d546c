#include "hingewood/equation.hpp"

#include "data/schema.hpp"
#include "model/parts.hpp"

namespace hingewood {
namespace {

/// What each prepared column stands for. Empty if they are simply the input's columns.
std::vector<Term> encoded_terms(const Schema& schema) {
  std::vector<Term> terms;
  for (std::size_t column = 0; column < schema.features.size(); ++column) {
    const std::size_t categories = schema.features[column].categories.size();
    if (categories == 0) terms.push_back({.column = column});
    for (std::size_t index = 0; index < categories; ++index) terms.push_back({column, index});
  }
  return terms;
}

std::vector<Equation> unscale(const Model::Parts& parts, const Matrix& weights,
                              std::span<const double> intercepts) {
  const Preparation& steps = parts.preparation;
  const std::vector<Term> meanings = encoded_terms(parts.schema);
  std::vector<Equation> equations(intercepts.size());
  for (std::size_t function = 0; function < equations.size(); ++function) {
    Equation& equation = equations[function];
    equation.intercept = intercepts[function];
    weights.for_each_stored(function, [&](std::size_t index, double weight) {
      if (weight == 0) return;
      Term term = meanings.empty() ? Term{.column = index} : meanings[index];
      term.weight = weight;
      if (!term.category) {
        if (!steps.divisors.empty()) term.weight /= steps.divisors[term.column];
        if (!steps.centers.empty()) equation.intercept -= term.weight * steps.centers[term.column];
      }
      equation.terms.push_back(term);
    });
  }
  return equations;
}

}  // namespace

std::vector<Equation> linear_equations(const Model& model) {
  if (const LinearSvm* svm = model.linear_svm()) {
    const Matrix weights(DenseView<double>{svm->weights.data(), svm->intercepts.size(),
                                           encoded_width(model.schema())});
    return unscale(model.parts(), weights, svm->intercepts);
  }
  const KernelSvm* svm = model.kernel_svm();
  if (svm == nullptr || svm->kernel.kind != Kernel::linear) return {};
  return unscale(model.parts(), linear_weights(*svm), svm->intercepts);
}

}  // namespace hingewood
