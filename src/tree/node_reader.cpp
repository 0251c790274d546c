#include "tree/node_reader.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace hingewood {
namespace {

template <class Cell>
NodeCodes gather_codes(const Cell* __restrict cells, std::size_t stride, std::span<const Row> rows,
                       Code* __restrict out) {
  Code low = std::numeric_limits<Code>::max();
  Code high = 0;
  for (std::size_t member = 0; member < rows.size(); ++member) {
    const Code code = out[member] = cells[rows[member] * stride];
    low = std::min(low, code);
    high = std::max(high, code);
  }
  return {{out, rows.size()}, low, high};
}

}  // namespace

NodeCodes NodeReader::read(std::size_t column, Code* out) {
  const auto& cells = (*columns_)[column].cells;
  if (const auto* bytes = std::get_if<const std::uint8_t*>(&cells)) {
    // With fewer rows than a column has cache lines, each would cost a miss of its own.
    const std::uint8_t* by_rows = columns_->by_rows(column);
    if (by_rows != nullptr && rows_.size() * 64 < columns_->rows()) {
      return gather_codes(by_rows, columns_->size(), rows_, out);
    }
    return gather_codes(*bytes, 1, rows_, out);
  }
  if (const auto* shorts = std::get_if<Buffer<std::uint16_t>>(&cells))
    return gather_codes(shorts->data(), 1, rows_, out);
  if (const auto* words = std::get_if<Buffer<Code>>(&cells))
    return gather_codes(words->data(), 1, rows_, out);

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

}  // namespace hingewood
