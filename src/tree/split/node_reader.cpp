#include "tree/split/node_reader.hpp"

#include <algorithm>
#include <utility>

namespace hingewood::tree {

NodeCodes NodeReader::read(std::size_t column, Code* out) {
  const auto gathered = [&](auto gather, const auto* cells, std::size_t stride) -> NodeCodes {
    const auto [low, high] = gather(cells, stride, rows_.data(), rows_.size(), out);
    return {{out, rows_.size()}, low, high};
  };
  const auto& cells = (*columns_)[column].cells;
  if (const auto* bytes = std::get_if<const std::uint8_t*>(&cells)) {
    // With fewer rows than a column has cache lines, each would cost a miss of its own.
    const std::uint8_t* by_rows = columns_->by_rows(column);
    const bool is_small = by_rows != nullptr && rows_.size() * 64 < columns_->rows();
    return gathered(kernels_.gather_bytes, is_small ? by_rows : *bytes,
                    is_small ? columns_->size() : 1);
  }
  if (const auto* shorts = std::get_if<Buffer<std::uint16_t>>(&cells))
    return gathered(kernels_.gather_shorts, shorts->data(), 1);
  if (const auto* words = std::get_if<Buffer<Code>>(&cells))
    return gathered(kernels_.gather_words, words->data(), 1);

  const auto& sparse = std::get<SparseCodes>(cells);
  const std::span codes(out, rows_.size());
  std::ranges::fill(codes, sparse.zero);
  for (const CodedMember& each : read_sparse(sparse)) codes[each.member] = each.code;
  const auto [low, high] = std::ranges::minmax(codes);
  return {codes, low, high};
}

void NodeReader::find_places() {
  if (std::exchange(places_are_current_, true)) return;
  place_of_row_.resize(columns_->rows());
  for (std::uint32_t member = 0; member < rows_.size(); ++member)
    place_of_row_[rows_[member]] = member;
}

std::span<const CodedMember> NodeReader::read_lone(Row row, Code code) {
  find_places();
  listed_[0] = {place_of_row_[row], code};
  return {listed_.data(), 1};
}

std::span<const CodedMember> NodeReader::read_sparse(const SparseCodes& column, std::size_t most) {
  CodedMember* listed = listed_.data();
  std::size_t count = 0;
  if (16 * rows_.size() < column.rows.size()) {
    auto found = column.rows.begin();
    for (std::uint32_t member = 0; member < rows_.size() && count < most; ++member) {
      found = std::lower_bound(found, column.rows.end(), rows_[member]);
      if (found == column.rows.end()) break;
      if (*found == rows_[member])
        listed[count++] = {member, column.codes[found - column.rows.begin()]};
    }
    return {listed, count};
  }
  find_places();
  const auto last = static_cast<std::uint32_t>(rows_.size() - 1);
  // Which cells are the node's is hard to predict, so the loop has no branch on it.
  for (std::size_t cell = 0; cell < column.rows.size() && count < most; ++cell) {
    const Row row = column.rows[cell];
    const std::uint32_t member = std::min(place_of_row_[row], last);
    listed[count] = {member, column.codes[cell]};
    count += rows_[member] == row ? 1 : 0;
  }
  return {listed, count};
}

}  // namespace hingewood::tree
