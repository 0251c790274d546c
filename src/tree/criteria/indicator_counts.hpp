#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tree/split/coded_columns.hpp"

namespace hingewood::tree {

/// Whole weights in the low half of a number and rows in the high half, so one addition does both.
struct IndicatorCount {
  std::int64_t both = 0;

  [[nodiscard]] std::int32_t weight() const { return static_cast<std::int32_t>(both); }
  [[nodiscard]] std::size_t rows() const { return static_cast<std::size_t>(both) >> 32U; }
};

/// For the nodes that wait to be split, each class's weight in each of the `Indicators`.
///
/// A split counts its smaller side and takes that from the rest, so a column is scored without a
/// look at the rows. The nodes form a stack, as in a depth-first walk.
class IndicatorCounts {
 public:
  /// Starts with the root. The weights are whole numbers.
  IndicatorCounts(const Indicators& indicators, const TreeData& data,
                  std::span<const double> weights, std::span<const Row> rows);

  /// Whether keeping them is faster than reading `tried` of all the columns in each node.
  static bool are_worthwhile(const CodedColumns& columns, std::size_t classes, std::size_t tried);

  /// By class, for the node on top.
  [[nodiscard]] const IndicatorCount* of(std::size_t indicator) const {
    return &tables_[depth_ - 1][indicator * classes_];
  }

  /// Replaces the node on top by its children, with the left one on top.
  void divide(std::span<const Row> left, std::span<const Row> right);

  void pop() { --depth_; }

 private:
  void push(std::span<const Row> rows);

  const Indicators* indicators_;
  const std::int32_t* labels_;
  const double* weights_;
  std::size_t classes_;
  std::vector<std::vector<IndicatorCount>> tables_;
  std::size_t depth_ = 0;
};

}  // namespace hingewood::tree
