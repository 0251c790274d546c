#include "tree/split/sorted_subtree.hpp"

#include <algorithm>
#include <bit>
#include <variant>

namespace hingewood::tree {
namespace {

/// Larger nodes are searched faster in bins.
constexpr std::size_t most_sorted_rows = 2048;
constexpr std::size_t most_listed = std::size_t{1} << 18;

}  // namespace

SortedSubtree::SortedSubtree(const CodedColumns& columns, std::span<const std::size_t> pool)
    : list_of_(columns.size(), none),
      sorter_(most_sorted_rows),
      right_(most_sorted_rows),
      codes_(most_sorted_rows + simd::node_padding),
      rows_(most_sorted_rows),
      moves_(most_sorted_rows) {
  for (const std::size_t column : pool) {
    const CodedColumn& coded = columns[column];
    if (coded.is_categorical || coded.has_missing || coded.values.size() <= 2 ||
        std::holds_alternative<SparseCodes>(coded.cells) || list_of_[column] != none) {
      continue;
    }
    list_of_[column] = static_cast<std::uint32_t>(columns_.size());
    columns_.push_back(column);
  }
  most_rows_ = columns_.empty() ? 0 : std::min(most_sorted_rows, most_listed / columns_.size());
}

void SortedSubtree::enter(std::span<const Row> rows, NodeReader& reader) {
  node_ = rows.size() <= most_rows_ ? rows : std::span<const Row>();
  if (node_.empty()) return;
  std::ranges::copy(rows, rows_.data());
  if (!subtree_.empty() && rows.data() < subtree_.data() + subtree_.size()) return;
  subtree_ = rows;
  lists_.reset((columns_.size() * rows.size()) + simd::node_padding);
  for (std::size_t list = 0; list < columns_.size(); ++list) {
    const NodeCodes node = reader.read(columns_[list], codes_.data());
    std::ranges::copy(sorter_.sort(node.codes, node.low, node.high), &lists_[start_of(list)]);
  }
}

void SortedSubtree::divide(std::size_t left_count) {
  const std::size_t count = node_.size();
  if (count <= 2) return;
  Move* moves = moves_.data();
  for (std::uint32_t member = 0, left = 0; member < count; ++member) {
    const std::uint32_t goes_left = static_cast<std::uint32_t>(left < left_count) &
                                    static_cast<std::uint32_t>(rows_[member] == node_[left]);
    const CodedMember before = {member, 0};
    const CodedMember after = {goes_left != 0 ? left : member - left, 0};
    moves[member] = {std::bit_cast<std::uint64_t>(before) ^ std::bit_cast<std::uint64_t>(after),
                     goes_left};
    left += goes_left;
  }
  CodedMember* right = right_.data();
  for (std::size_t list = 0; list < columns_.size(); ++list) {
    CodedMember* members = &lists_[start_of(list)];
    for (std::size_t index = 0, left = 0; index < count; ++index) {
      const Move move = moves[members[index].member];
      members[left] = right[index - left] = std::bit_cast<CodedMember>(
          std::bit_cast<std::uint64_t>(members[index]) ^ move.renumbering);
      left += move.goes_left;
    }
    std::copy_n(right, count - left_count, members + left_count);
  }
}

}  // namespace hingewood::tree
