#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tree/coded_columns.hpp"

namespace hingewood {

/// Whole weights in the low half of a number and rows in the high half, so one addition does both.
struct FlagCount {
  std::int64_t both = 0;

  [[nodiscard]] std::int32_t weight() const { return static_cast<std::int32_t>(both); }
  [[nodiscard]] std::size_t rows() const { return static_cast<std::size_t>(both) >> 32U; }
};

/// For the nodes that wait to be split, how much of each class has each flag (see `Flags`).
///
/// A split counts its smaller side and takes that from the rest, so a flag is scored without a
/// look at the rows. The nodes form a stack, as in a depth-first walk.
class FlagCounts {
 public:
  /// Starts with the root. The weights are whole numbers.
  FlagCounts(const Flags& flags, const TreeData& data, std::span<const double> weights,
             std::span<const Row> rows);

  /// Whether keeping them is faster than reading `tried` of all the columns in each node.
  static bool pay(const CodedColumns& columns, std::size_t classes, std::size_t tried);

  /// By class, for the node on top.
  [[nodiscard]] const FlagCount* of(std::size_t flag) const {
    return &tables_[depth_ - 1][flag * classes_];
  }

  /// Replaces the node on top by its children, with the left one on top.
  void divide(std::span<const Row> left, std::span<const Row> right);

  void pop() { --depth_; }

 private:
  void push(std::span<const Row> rows);

  const Flags* flags_;
  const std::int32_t* labels_;
  const double* weights_;
  std::size_t classes_;
  std::vector<std::vector<FlagCount>> tables_;
  std::size_t depth_ = 0;
};

}  // namespace hingewood
