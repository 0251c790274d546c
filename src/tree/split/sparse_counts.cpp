#include "tree/split/sparse_counts.hpp"

namespace hingewood::tree {

SparseCounts::SparseCounts(const CodedColumns& columns, std::span<const Row> rows)
    : columns_(&columns), rows_(rows) {
  descend();
  add(rows, 1);
}

void SparseCounts::descend() {
  level_ += levels_.empty() ? 0 : 1;
  if (level_ < levels_.size()) return;
  std::vector<Count>& counts = levels_.emplace_back(columns_->size());
  for (const std::uint32_t column : columns_->sparse_rows().other_columns) counts[column].cells = 2;
}

void SparseCounts::add(std::span<const Row> rows, int sign) {
  const SparseRowCodes& sparse = columns_->sparse_rows();
  Count* counts = levels_[level_].data();
  for (const Row row : rows) {
    const SparseRowCodes::Cell* cells = sparse.cells.data();
    for (const auto [column, code] :
         std::span(cells + sparse.starts[row], cells + sparse.starts[row + 1])) {
      Count& count = counts[column];
      count.cells += sign;
      count.row ^= row;
      count.code ^= code;
    }
  }
}

void SparseCounts::divide(std::span<const Row> left, std::span<const Row> right) {
  const bool moves_left = left.size() < right.size();
  add(moves_left ? left : right, -1);
  if (moves_left) {
    descend();
    add(left, 1);
  }
  waiting_.push_back({right, moves_left});
  rows_ = left;
}

void SparseCounts::pop() {
  if (waiting_.empty()) return;
  add(rows_, -1);
  rows_ = waiting_.back().rows;
  if (waiting_.back().is_counted) {
    --level_;
  } else {
    add(rows_, 1);
  }
  waiting_.pop_back();
}

}  // namespace hingewood::tree
