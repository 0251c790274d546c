#include "hingewood/equation.hpp"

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
  const data::Preparation& steps = parts.preparation;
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
  return model::visit_kind(
      model,
      [&](const model::SvmModel& svm) {
        return svm.is_linear() ? unscale(model.parts(), svm.weights(), svm.intercepts())
                               : std::vector<Equation>();
      },
      [](const model::TreesModel&) { return std::vector<Equation>(); },
      [](const model::BlendModel&) { return std::vector<Equation>(); });
}

}  // namespace hingewood
