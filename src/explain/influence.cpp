// The training rows that weigh most on a kernel SVM's prediction.

#include <cmath>
#include <numeric>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "explain/cells.hpp"
#include "explain/prepared.hpp"
#include "explain/shapley.hpp"
#include "svm/predict/expansion.hpp"

namespace hingewood {
namespace {

double kernel_value(const KernelFunction& kernel, std::span<const double> left,
                    std::span<const double> right) {
  if (kernel.kind == Kernel::rbf) {
    const auto square = [](double one, double other) { return (one - other) * (one - other); };
    return std::exp(-kernel.gamma * std::inner_product(left.begin(), left.end(), right.begin(), 0.0,
                                                       std::plus(), square));
  }
  const double product = std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
  if (kernel.kind == Kernel::linear) return product;
  const double argument = (kernel.gamma * product) + kernel.coef0;
  return kernel.kind == Kernel::poly ? std::pow(argument, kernel.degree) : std::tanh(argument);
}

/// Throws `ParameterError` unless the model's vectors are training rows with columns.
const KernelSvm& svm_with_training_rows(const Model& model) {
  const auto refuse = []() -> const model::KernelModel* {
    fail<ParameterError>("only a kernel SVM keeps training rows; train the model svm");
  };
  const model::KernelModel* kernel = model::visit_kind(
      model, [](const model::KernelModel& own) { return &own; },
      [&](const model::LinearModel&) { return refuse(); },
      [&](const model::TreesModel&) { return refuse(); });
  if (kernel->svm().has_landmarks)
    fail<ParameterError>(
        "a model with landmarks keeps no support vectors; train without n_landmarks");
  if (!model.training())
    fail<ParameterError>(
        "a LIBSVM file does not say which training rows it keeps; train the model here");
  explaining::refuse_precomputed(*kernel);
  return kernel->svm();
}

}  // namespace

std::vector<std::vector<Influence>> influential_rows(const Model& model, const Table& table,
                                                     std::size_t count, const Context& context) {
  const KernelSvm& svm = svm_with_training_rows(model);
  const data::InputRows input(table, model.schema(), {.cancel = context.cancel});
  const Matrix rows = explaining::prepared_rows(model, input, context);
  const auto classes =
      model.predict_rows(table, {}, {.threads = context.threads, .cancel = context.cancel}).classes;
  const auto contrasts = model.contrasts();
  const svm::Expansion expansion = svm::expand(svm);

  std::vector<std::vector<Influence>> lists(rows.rows());
  const auto weigh = [&](std::size_t row) {
    context.throw_if_cancelled();
    std::vector<double> own(rows.columns());
    std::vector<double> other(own.size());
    rows.read_row(row, own);
    std::vector<double> weights(svm.support.size());
    for (const auto& term : expansion.terms)
      weights[term.vector] +=
          term.weight * (contrasts.empty() ? 1 : contrasts[term.function].side(classes[row]));
    for (std::size_t vector = 0; vector < weights.size(); ++vector) {
      if (weights[vector] == 0) continue;
      svm.support_vectors.read_row(vector, other);
      weights[vector] *= kernel_value(svm.kernel, own, other);
    }
    const auto size = [&](std::size_t vector) { return std::abs(weights[vector]); };
    for (const std::size_t vector : explaining::largest(weights.size(), size, count)) {
      const std::int32_t label = explaining::class_of_support_vector(svm, vector);
      if (weights[vector] != 0)
        lists[row].push_back(
            {svm.support[vector], contrasts.empty() ? "" : model.labels()[label], weights[vector]});
    }
  };
  with_threads(context, [&] { parallel_for(rows.rows(), weigh); });
  return lists;
}

}  // namespace hingewood
