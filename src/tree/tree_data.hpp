#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "data/targets.hpp"
#include "hingewood/matrix.hpp"

namespace hingewood::tree {

/// What trees learn from.
struct TreeData {
  /// Dense or sparse. A cell is finite, or NaN if it is missing.
  Matrix rows;
  /// Empty, or for each column 0 if it holds numbers, and else a bound on its category codes.
  std::span<const std::size_t> category_counts = {};
  std::size_t class_count = 0;                 ///< Zero for regression.
  std::span<const std::int32_t> classes = {};  ///< For each row, if there are classes.
  std::span<const double> values = {};         ///< For each row, and finite, if there are none.
  /// One for each row, finite and not negative, with a sum above zero. Class weights are included.
  std::span<const double> weights = {};
  /// Without the class weights. It may be empty if they are the same.
  std::span<const double> sample_weights = {};
  bool is_counts = false;  ///< Whether it `is_table_of_counts`.
  /// As `originals` gives them, or empty if no row copies another.
  std::span<const std::size_t> originals = {};
  /// The targets after the first. All are classes, or all are values.
  std::span<const data::Targets> more_targets = {};

  [[nodiscard]] std::size_t target_count() const { return 1 + more_targets.size(); }

  /// The same rows with only the target of this number.
  [[nodiscard]] TreeData for_target(std::size_t target) const {
    TreeData one = *this;
    one.more_targets = {};
    if (target == 0) return one;
    one.class_count = more_targets[target - 1].labels.size();
    one.classes = more_targets[target - 1].classes;
    one.values = more_targets[target - 1].values;
    return one;
  }

  [[nodiscard]] double sample_weight(std::size_t row) const {
    return sample_weights.empty() ? weights[row] : sample_weights[row];
  }
};

}  // namespace hingewood::tree
