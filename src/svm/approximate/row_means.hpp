#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/row_list.hpp"
#include "hingewood/matrix.hpp"

namespace hingewood::svm {

/// What a model keeps of its training rows, but for support vectors, is means of so many or more.
constexpr std::size_t least_rows_in_mean = 10;

/// Builds a matrix of means of rows, which is sparse if the rows are.
class RowMeans {
 public:
  explicit RowMeans(const Matrix& rows) : rows_(&rows), sums_(rows.columns()) {}

  /// `weights` has one for each member, or is empty. A sparse mean keeps its `most_cells` largest.
  void add(RowList members, std::span<const double> weights = {},
           std::size_t most_cells = std::numeric_limits<std::size_t>::max());

  [[nodiscard]] Matrix finish() &&;

 private:
  /// The members' columns with the largest sums, rising. It clears the sums of the others.
  std::vector<std::size_t> largest_columns(RowList members, std::size_t most);

  const Matrix* rows_;
  std::vector<double> sums_;
  std::vector<double> values_;
  std::vector<std::int64_t> indices_;
  std::vector<std::int64_t> starts_ = {0};
};

/// For each row, the first that equals it.
std::vector<std::size_t> first_equal_rows(const Matrix& rows);

/// Up to `count` rows that equal no earlier one.
std::vector<std::size_t> first_distinct_rows(const Matrix& rows, std::size_t count);

}  // namespace hingewood::svm
