#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "hingewood/kernel_svm.hpp"
#include "svm/local/cell_tree.hpp"
#include "svm/predict/kernel_predictor.hpp"

namespace hingewood::svm {

/// The exact SVM of one cell.
struct CellMachine {
  /// Those of the model that it saw, rising. A regressor has none.
  std::vector<std::size_t> classes = {};
  /// Of those classes alone, so with one class it has no functions. Its `support` numbers all the
  /// training rows.
  KernelSvm svm = {};

  /// One of the model's decision functions, and the sign with which one of the cell's gives it.
  struct Target {
    std::size_t function;
    double sign;
  };

  /// For each of the cell's functions. `class_count` is the model's, and 0 for a regressor.
  [[nodiscard]] std::vector<Target> targets(std::size_t class_count) const;

  /// For each of the model's functions: zero, unless the cell saw just one of its two classes.
  [[nodiscard]] std::vector<double> constants(std::size_t class_count) const;
};

/// Local SVMs, one for each cell, as in liquidSVM (Steinwart and Thomann, 2017).
/// A row's decision values are the weighted mean of those of the cells that reach it.
struct LocalSvm {
  KernelFunction kernel;
  std::size_t class_count = 0;  ///< Zero for a regressor.
  CellTree tree;
  std::vector<CellMachine> cells = {};
  std::vector<Sigmoid> calibration = {};

  [[nodiscard]] std::size_t function_count() const;
};

/// Local SVMs laid out for prediction. Immutable, and safe to share between threads.
class LocalPredictor {
 public:
  /// `svm` must outlive it.
  explicit LocalPredictor(const LocalSvm& svm) : svm_(&svm), predictors_(svm.cells.size()) {}

  /// As `KernelPredictor::decision_values`.
  void decision_values(const Matrix& rows, std::span<double> out, const Context& context) const;

 private:
  /// It is built when a row first reaches its cell.
  struct LazyPredictor {
    mutable std::once_flag built;
    mutable std::optional<KernelPredictor> predictor;
  };

  const LocalSvm* svm_;
  std::vector<LazyPredictor> predictors_;
};

}  // namespace hingewood::svm
