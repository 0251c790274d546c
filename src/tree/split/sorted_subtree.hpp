#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "tree/split/code_sorter.hpp"
#include "tree/split/node_reader.hpp"

namespace hingewood::tree {

/// A subtree's members in the order of each column. Where every node tries every column, sorting
/// once and handing the order down is faster than searching each node anew.
///
/// Nodes come depth first, and their rows are parts of one array.
class SortedSubtree {
 public:
  /// It takes those of the columns in `pool` that hold more than two numbers and lack none.
  SortedSubtree(const CodedColumns& columns, std::span<const std::size_t> pool);

  /// Makes `rows` the node, and if they are few and start a new subtree, sorts them.
  void enter(std::span<const Row> rows, NodeReader& reader);

  /// The node's members by their codes, or nothing if that order is not kept.
  [[nodiscard]] std::span<const CodedMember> sorted(std::size_t column) const {
    if (node_.empty() || list_of_[column] == none) return {};
    return {&lists_[start_of(list_of_[column])], node_.size()};
  }

  /// Follows a split, after which the node's first `left_count` rows are the left child's.
  void divide(std::size_t left_count);

 private:
  static constexpr std::uint32_t none = ~0U;

  /// What a split does to a member, in the form that takes the fewest instructions.
  struct Move {
    std::uint64_t renumbering;  ///< The bits of its `CodedMember` that change.
    std::size_t goes_left;
  };

  [[nodiscard]] std::size_t start_of(std::size_t list) const {
    return (list * subtree_.size()) + static_cast<std::size_t>(node_.data() - subtree_.data());
  }

  std::vector<std::size_t> columns_;
  std::vector<std::uint32_t> list_of_;
  std::size_t most_rows_;
  CodeSorter sorter_;
  std::span<const Row> subtree_;
  std::span<const Row> node_;  ///< Empty outside a subtree.
  Buffer<CodedMember> lists_;
  Buffer<CodedMember> right_;
  Buffer<Code> codes_;
  Buffer<Row> rows_;  ///< The node's, before it is split.
  Buffer<Move> moves_;
};

}  // namespace hingewood::tree
