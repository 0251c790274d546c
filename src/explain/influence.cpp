// The training rows that weigh most on a kernel SVM's prediction.

#include <cmath>
#include <vector>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "explain/cells.hpp"
#include "explain/dense_row.hpp"
#include "explain/prepared.hpp"
#include "explain/shapley.hpp"
#include "svm/predict/expansion.hpp"

namespace hingewood {
namespace {

/// The kernel between one row and the support vectors, at the cost of the cells that they store.
class RowKernel {
 public:
  RowKernel(const KernelSvm& svm, const Matrix& rows, std::size_t row)
      : svm_(&svm), row_(rows), vector_(svm.support_vectors) {
    row_.read(row);
    rows.for_each_stored(row, [&](std::size_t column, double cell) {
      if (cell != 0) filled_.push_back(column);
    });
  }

  double operator()(std::size_t vector) {
    const KernelFunction& kernel = svm_->kernel;
    vector_.read(vector);
    double sum = 0;
    if (kernel.kind == Kernel::rbf) {
      for (const std::size_t column : filled_)
        sum += (row_[column] - vector_[column]) * (row_[column] - vector_[column]);
      svm_->support_vectors.for_each_stored(vector, [&](std::size_t column, double cell) {
        sum += row_[column] == 0 ? cell * cell : 0;
      });
      return std::exp(-kernel.gamma * sum);
    }
    for (const std::size_t column : filled_) sum += row_[column] * vector_[column];
    if (kernel.kind == Kernel::linear) return sum;
    const double argument = (kernel.gamma * sum) + kernel.coef0;
    return kernel.kind == Kernel::poly ? std::pow(argument, kernel.degree) : std::tanh(argument);
  }

 private:
  const KernelSvm* svm_;
  explaining::DenseRow row_;
  explaining::DenseRow vector_;
  std::vector<std::size_t> filled_;
};

/// Throws `ParameterError` unless the model's vectors are training rows with columns.
const KernelSvm& svm_with_training_rows(const Model& model) {
  const auto refuse = []() -> const model::KernelModel* {
    fail<ParameterError>("only a kernel SVM keeps training rows; train the model svm");
  };
  const model::KernelModel* kernel = model::visit_kind(
      model, [](const model::KernelModel& own) { return &own; },
      [&](const model::LinearModel&) { return refuse(); },
      [&](const model::TreesModel&) { return refuse(); },
      [&](const model::BlendModel&) { return refuse(); });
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
    RowKernel kernel(svm, rows, row);
    std::vector<double> weights(svm.support.size());
    for (const auto& term : expansion.terms)
      weights[term.vector] +=
          term.weight * (contrasts.empty() ? 1 : contrasts[term.function].side(classes[row]));
    for (std::size_t vector = 0; vector < weights.size(); ++vector) {
      if (weights[vector] != 0) weights[vector] *= kernel(vector);
    }
    double total = 0;
    for (const double weight : weights) total += std::abs(weight);
    const auto size = [&](std::size_t vector) { return std::abs(weights[vector]); };
    for (const std::size_t vector : explaining::largest(weights.size(), size, count)) {
      const std::int32_t label = explaining::class_of_support_vector(svm, vector);
      if (weights[vector] != 0)
        lists[row].push_back({svm.support[vector], contrasts.empty() ? "" : model.labels()[label],
                              weights[vector], size(vector) / total});
    }
  };
  with_threads(context, [&] { parallel_for(rows.rows(), weigh); });
  return lists;
}

}  // namespace hingewood
