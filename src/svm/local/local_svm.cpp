#include "svm/local/local_svm.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "svm/one_vs_one.hpp"

namespace hingewood::svm {
namespace {

/// A cell that lacks a class is surer of that than a machine is of a row on its margin, at 1.
constexpr double one_sided_value = 2;

/// Positive values mean a pair's first class, unless there are only two classes.
double sign_of_first(std::size_t class_count) { return class_count == 2 ? -1 : 1; }

}  // namespace

std::vector<CellMachine::Target> CellMachine::targets(std::size_t class_count) const {
  if (class_count == 0) return {{0, 1}};
  const double sign = sign_of_first(class_count) * sign_of_first(classes.size());
  std::vector<Target> found;
  for (const auto [first, second] : class_pairs(classes.size()))
    found.push_back({place_of({classes[first], classes[second]}, class_count), sign});
  return found;
}

std::vector<double> CellMachine::constants(std::size_t class_count) const {
  std::vector<double> seen(class_count);
  for (const std::size_t label : classes) seen[label] = one_sided_value;
  std::vector<double> values(class_count == 0 ? 1 : 0);
  for (const auto [first, second] : class_pairs(class_count))
    values.push_back(sign_of_first(class_count) * (seen[first] - seen[second]));
  return values;
}

std::size_t LocalSvm::function_count() const {
  return class_count == 0 ? 1 : class_count * (class_count - 1) / 2;
}

void LocalPredictor::decision_values(const Matrix& rows, std::span<double> out,
                                     const Context& context) const {
  std::vector<CellRows> cells;
  std::vector<std::size_t> reached = first_rows(predictors_.size());
  std::vector<std::vector<double>> values(reached.size());
  with_threads(context, [&] {
    cells = svm_->tree.route(rows, {}, context);
    std::erase_if(reached, [&](std::size_t cell) { return cells[cell].rows.empty(); });
    parallel_for(reached.size(), [&](std::size_t turn) {
      const std::size_t cell = reached[turn];
      const KernelSvm& own = svm_->cells[cell].svm;
      if (own.intercepts.empty()) return;
      const LazyPredictor& lazy = predictors_[cell];
      std::call_once(lazy.built, [&] { lazy.predictor.emplace(own); });
      values[cell].resize(cells[cell].rows.size() * own.intercepts.size());
      lazy.predictor->decision_values(rows.take(cells[cell].rows), values[cell], context);
    });
  });

  // In the order of the cells, so that no sum depends on the threads.
  const std::size_t functions = svm_->function_count();
  std::vector<double> totals(rows.rows());
  std::ranges::fill(out, 0.0);
  for (const std::size_t cell : reached) {
    const auto targets = svm_->cells[cell].targets(svm_->class_count);
    std::vector<double> own = svm_->cells[cell].constants(svm_->class_count);
    auto value = values[cell].begin();
    for (std::size_t place = 0; place < cells[cell].rows.size(); ++place) {
      const std::size_t row = cells[cell].rows[place];
      const double weight = cells[cell].weights[place];
      for (const auto [function, sign] : targets) own[function] = sign * *value++;
      for (std::size_t function = 0; function < functions; ++function)
        out[(row * functions) + function] += weight * own[function];
      totals[row] += weight;
    }
  }
  for (std::size_t row = 0; row < totals.size(); ++row) {
    for (double& value : out.subspan(row * functions, functions)) value /= totals[row];
  }
}

}  // namespace hingewood::svm
