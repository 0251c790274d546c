#include "export/svm_functions.hpp"

#include <map>
#include <utility>

#include "data/schema.hpp"
#include "data/sparse_rows.hpp"

namespace hingewood::exporting {
namespace {

SvmOutput rule_of(const Model& model, const model::SvmModel& fitted) {
  if (model.task() == Task::regress) return SvmOutput::value;
  if (model.task() == Task::outliers) return SvmOutput::inlier;
  if (model.has_probabilities()) return SvmOutput::probability;
  if (model.labels().size() == 2) return SvmOutput::sign;
  if (fitted.scheme() == model::Multiclass::one_vs_rest) return SvmOutput::highest;
  return fitted.breaks_ties() ? SvmOutput::scores : SvmOutput::votes;
}

/// The functions are linear in a row of kernel values.
Matrix precomputed_weights(const KernelSvm& svm) {
  std::vector<std::map<std::size_t, double>> rows(svm.intercepts.size());
  for (const auto& term : svm::expand(svm).terms)
    rows[term.function][svm.support[term.vector]] += term.weight;
  data::SparseRows<> weights;
  for (const auto& row : rows) {
    for (const auto& [column, weight] : row) weights.add(column, weight);
    weights.end_row();
  }
  return std::move(weights).finish(svm.support_vectors.columns());
}

/// One function for each row of `weights`.
svm::Expansion dot_products(Matrix weights) {
  svm::Expansion expansion = {std::move(weights), {}};
  for (std::size_t row = 0; row < expansion.vectors.rows(); ++row)
    expansion.terms.push_back({row, row, 1});
  return expansion;
}

svm::Expansion expansion_of(const model::KernelModel& kernel) {
  if (kernel.is_linear()) return dot_products(kernel.weights());
  if (kernel.is_precomputed()) return dot_products(precomputed_weights(kernel.svm()));
  return svm::expand(kernel.svm());
}

}  // namespace

SvmFunctions::SvmFunctions(const Model& model, const model::KernelModel& own)
    : Expansion(expansion_of(own)),
      fitted(&own),
      rule(rule_of(model, own)),
      has_landmarks(own.svm().has_landmarks) {
  if (!own.is_linear() && !own.is_precomputed()) kernel = own.svm().kernel;
}

SvmFunctions::SvmFunctions(const Model& model, const model::LocalModel& own)
    : fitted(&own), rule(rule_of(model, own)), kernel(own.svm().kernel) {
  Cells& all = cells.emplace(Cells{&own.svm().tree});
  // The empty one gives the width, even if every cell is a constant.
  std::vector<Matrix> parts = {
      Matrix::dense(std::vector<float>(), 0, data::encoded_width(model.schema()))};
  for (const svm::CellMachine& cell : own.svm().cells) {
    const auto targets = cell.targets(own.svm().class_count);
    std::vector<double> intercepts = cell.constants(own.svm().class_count);
    for (std::size_t index = 0; index < targets.size(); ++index)
      intercepts[targets[index].function] = targets[index].sign * cell.svm.intercepts[index];
    all.intercepts.insert(all.intercepts.end(), intercepts.begin(), intercepts.end());
    for (const Term& term : svm::expand(cell.svm).terms) {
      const auto [function, sign] = targets[term.function];
      terms.push_back({all.vector_starts.back() + term.vector, function, sign * term.weight});
    }
    parts.push_back(cell.svm.support_vectors);
    all.vector_starts.push_back(all.vector_starts.back() + parts.back().rows());
  }
  vectors = data::stack(parts);
}

SvmFunctions::SvmFunctions(const Model& model, const model::LinearModel& own)
    : Expansion(dot_products(own.weights())), fitted(&own), rule(rule_of(model, own)) {}

}  // namespace hingewood::exporting
