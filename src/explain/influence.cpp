// The training rows that weigh most on a kernel SVM's prediction.

#include <algorithm>
#include <cmath>
#include <utility>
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

/// Throws `ParameterError` unless the model's vectors are training rows with columns. An exact SVM
/// is one cell that holds everything.
svm::LocalSvm cells_with_training_rows(const Model& model) {
  const auto refuse = []() -> svm::LocalSvm {
    fail<ParameterError>("only a kernel SVM keeps training rows; train the model svm");
  };
  const auto one_cell = [&](const model::KernelModel& kernel) -> svm::LocalSvm {
    if (kernel.svm().has_landmarks)
      fail<ParameterError>(
          "a model with landmarks keeps no support vectors; train without n_landmarks");
    if (!model.training())
      fail<ParameterError>(
          "a LIBSVM file does not say which training rows it keeps; train the model here");
    explaining::refuse_precomputed(kernel);
    const std::size_t classes = model.task() == Task::classify ? model.labels().size() : 0;
    return {kernel.svm().kernel, classes, {{{}}}, {{first_rows(classes), kernel.svm()}}};
  };
  return model::visit_kind(
      model, one_cell, [](const model::LocalModel& local) { return local.svm(); },
      [&](const model::LinearModel&) { return refuse(); },
      [&](const model::TreesModel&) { return refuse(); },
      [&](const model::BlendModel&) { return refuse(); });
}

/// What one support vector adds to a row's prediction.
struct Term {
  std::size_t training_row;
  std::size_t label;
  double weight;
};

/// Adds a cell's terms for one row. `side` tells how each of the model's functions counts.
void add_terms(const svm::CellMachine& cell, std::size_t class_count, RowKernel kernel,
               FunctionRef<double(std::size_t)> side, std::vector<Term>& terms) {
  const auto targets = cell.targets(class_count);
  std::vector<double> weights(cell.svm.support.size());
  for (const auto& term : svm::expand(cell.svm).terms) {
    const auto [function, sign] = targets[term.function];
    weights[term.vector] += term.weight * sign * side(function);
  }
  for (std::size_t vector = 0; vector < weights.size(); ++vector) {
    if (weights[vector] == 0) continue;
    const std::int32_t own = explaining::class_of_support_vector(cell.svm, vector);
    terms.push_back({cell.svm.support[vector], cell.classes.empty() ? 0 : cell.classes[own],
                     weights[vector] * kernel(vector)});
  }
}

/// A training row near a border is a support vector of several cells.
void merge_by_training_row(std::vector<Term>& terms) {
  std::ranges::stable_sort(terms, {}, &Term::training_row);
  for (std::size_t place = 1; place < terms.size(); ++place) {
    if (terms[place].training_row == terms[place - 1].training_row)
      terms[place].weight += std::exchange(terms[place - 1].weight, 0);
  }
}

}  // namespace

std::vector<std::vector<Influence>> influential_rows(const Model& model, const Table& table,
                                                     std::size_t count, const Context& context) {
  const svm::LocalSvm svm = cells_with_training_rows(model);
  const data::InputRows input(table, model.schema(), {.cancel = context.cancel});
  const Matrix rows = explaining::prepared_rows(model, input, context);
  const auto classes =
      model.predict_rows(table, {}, {.threads = context.threads, .cancel = context.cancel}).classes;
  const auto contrasts = model.contrasts();

  std::vector<std::vector<Influence>> lists(rows.rows());
  const auto weigh = [&](std::size_t row) {
    const std::vector<svm::CellRows> cells = svm.tree.route(rows.slice(row, row + 1), {}, context);
    double reach = 0;
    for (const svm::CellRows& cell : cells) reach += cell.rows.empty() ? 0 : cell.weights[0];
    std::vector<Term> terms;
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      if (cells[cell].rows.empty() || svm.cells[cell].svm.support.empty()) continue;
      const auto side = [&](std::size_t function) {
        return cells[cell].weights[0] / reach *
               (contrasts.empty() ? 1 : contrasts[function].side(classes[row]));
      };
      add_terms(svm.cells[cell], svm.class_count, {svm.cells[cell].svm, rows, row}, side, terms);
    }
    if (cells.size() > 1) merge_by_training_row(terms);
    double total = 0;
    for (const Term& term : terms) total += std::abs(term.weight);
    const auto size = [&](std::size_t place) { return std::abs(terms[place].weight); };
    for (const std::size_t place : explaining::largest(terms.size(), size, count)) {
      const auto [training_row, label, weight] = terms[place];
      if (weight != 0)
        lists[row].push_back({training_row, contrasts.empty() ? "" : model.labels()[label], weight,
                              size(place) / total});
    }
  };
  with_threads(context, [&] { parallel_for(rows.rows(), weigh); });
  return lists;
}

}  // namespace hingewood
