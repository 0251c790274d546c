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

std::span<const CodedMember> NodeReader::read_sparse(const SparseCodes& column) {
  listed_.clear();
  if (16 * rows_.size() < column.rows.size()) {
    auto found = column.rows.begin();
    for (std::uint32_t member = 0; member < rows_.size() && found != column.rows.end(); ++member) {
      found = std::lower_bound(found, column.rows.end(), rows_[member]);
      if (found != column.rows.end() && *found == rows_[member])
        listed_.push_back({member, column.codes[found - column.rows.begin()]});
    }
    return listed_;
  }
  if (!std::exchange(places_are_current_, true)) {
    place_of_row_.resize(columns_->rows());
    for (std::uint32_t member = 0; member < rows_.size(); ++member)
      place_of_row_[rows_[member]] = member;
  }
  const auto last = static_cast<std::uint32_t>(rows_.size() - 1);
  for (std::size_t cell = 0; cell < column.rows.size(); ++cell) {
    const std::uint32_t member = std::min(place_of_row_[column.rows[cell]], last);
    if (rows_[member] == column.rows[cell]) listed_.push_back({member, column.codes[cell]});
  }
  return listed_;
}

}  // namespace hingewood::tree
