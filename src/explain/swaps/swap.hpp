#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "core/row_list.hpp"
#include "model/fitted.hpp"

namespace hingewood::explaining {

/// Each row takes the cells of some neighbouring columns from another row, its donor.
class Swap {
 public:
  struct Cell {
    std::size_t column;
    double value;
  };

  /// Of the columns from `begin` up to `end`. `donors` must outlive it.
  Swap(const Matrix& rows, std::size_t begin, std::size_t end, RowList donors);

  [[nodiscard]] std::size_t begin() const { return begin_; }
  [[nodiscard]] std::size_t end() const { return end_; }

  /// A row's cells that are not zero, before and after.
  [[nodiscard]] std::span<const Cell> own(std::size_t row) const {
    return {cells_.data() + starts_[row], cells_.data() + starts_[row + 1]};
  }
  [[nodiscard]] std::span<const Cell> given(std::size_t row) const { return own(donors_[row]); }

  [[nodiscard]] std::vector<std::size_t> changed_rows() const;

 private:
  std::size_t begin_;
  std::size_t end_;
  RowList donors_;
  std::vector<Cell> cells_;
  std::vector<std::size_t> starts_ = {0};
};

/// An SVM's decision values, or the mean outputs of trees, for some rows after a swap.
class SwapEvaluator {
 public:
  SwapEvaluator() = default;
  SwapEvaluator(const SwapEvaluator&) = delete;
  SwapEvaluator& operator=(const SwapEvaluator&) = delete;
  virtual ~SwapEvaluator() = default;

  /// Writes those of the `listed` rows, row-major.
  virtual void evaluate(const Swap& swap, RowList listed, std::span<double> out,
                        const Context& context) const = 0;
};

// These two keep each row's sums, and replace only the terms that a swap changes.

/// `weights` has a row for each function.
std::unique_ptr<SwapEvaluator> linear_evaluator(const Matrix& weights,
                                                std::span<const double> intercepts,
                                                const Matrix& rows, const Context& context);

/// `model` must outlive the result.
std::unique_ptr<SwapEvaluator> path_evaluator(const model::TreesModel& model, const Matrix& rows,
                                              const Context& context);

}  // namespace hingewood::explaining
