#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tree/split/coded_columns.hpp"

namespace hingewood::tree {

/// How many cells of each sparse column are not zero in the current node of a depth-first tree.
///
/// In wide sparse data most columns have none or one, and need not be read. A split moves only the
/// cells of its smaller child, so each row moves at most log2(rows) times.
class SparseCounts {
 public:
  /// The rows and codes of the cells are combined by exclusive or, which leaves a lone cell's own.
  struct Count {
    std::uint32_t cells = 0;
    Row row = 0;
    Code code = 0;
  };

  /// Whether a tree on so many rows draws each column often enough to repay the counting.
  static bool are_worthwhile(const CodedColumns& columns, std::size_t rows, std::size_t drawn) {
    return !columns.sparse_rows().starts.empty() && rows * drawn > 4 * columns.size();
  }

  /// The lists of rows that it is given must last while they are a node's.
  SparseCounts(const CodedColumns& columns, std::span<const Row> rows);

  /// A column that is not stored as sparse has two or more.
  [[nodiscard]] const Count& of(std::size_t column) const { return levels_[level_][column]; }

  /// Goes to the left child.
  void divide(std::span<const Row> left, std::span<const Row> right);

  /// Goes from a leaf to the next node.
  void pop();

 private:
  struct Waiting {
    std::span<const Row> rows;
    bool is_counted;  ///< One level up.
  };

  void descend();
  void add(std::span<const Row> rows, int sign);

  const CodedColumns* columns_;
  std::vector<std::vector<Count>> levels_;  ///< Those past `level_` count no rows.
  std::size_t level_ = 0;
  std::span<const Row> rows_;
  std::vector<Waiting> waiting_;
};

}  // namespace hingewood::tree
