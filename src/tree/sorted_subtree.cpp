#include "tree/sorted_subtree.hpp"

#include <algorithm>
#include <variant>

namespace hingewood {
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
      places_(most_sorted_rows) {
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
  std::ranges::copy(rows, places_.data());
  if (!subtree_.empty() && rows.data() < subtree_.data() + subtree_.size()) return;
  subtree_ = rows;
  lists_.reset(columns_.size() * rows.size());
  for (std::size_t list = 0; list < columns_.size(); ++list) {
    const NodeCodes node = reader.read(columns_[list], codes_.data());
    std::ranges::copy(sorter_.sort(node.codes, node.low, node.high), &lists_[start_of(list)]);
  }
}

void SortedSubtree::divide(std::size_t left_count) {
  const std::size_t count = node_.size();
  if (count <= 2) return;
  // The lowest bit is the side, and the others are the place there.
  std::uint32_t* places = places_.data();
  for (std::uint32_t member = 0, left = 0; member < count; ++member) {
    const std::uint32_t goes_left = static_cast<std::uint32_t>(left < left_count) &
                                    static_cast<std::uint32_t>(places[member] == node_[left]);
    places[member] = (2 * (goes_left != 0 ? left : member - left)) + goes_left;
    left += goes_left;
  }
  CodedMember* right = right_.data();
  for (std::size_t list = 0; list < columns_.size(); ++list) {
    CodedMember* members = &lists_[start_of(list)];
    for (std::size_t index = 0, left = 0; index < count; ++index) {
      const std::uint32_t place = places[members[index].member];
      members[left] = right[index - left] = {place / 2, members[index].code};
      left += place % 2;
    }
    std::copy_n(right, count - left_count, members + left_count);
  }
}

}  // namespace hingewood
