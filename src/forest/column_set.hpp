#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hingewood::forest {

/// Some of very many columns, numbered in rising order. It takes under two bits for each column.
class ColumnSet {
 public:
  ColumnSet() = default;

  /// `columns` may be in any order and may repeat.
  explicit ColumnSet(std::span<const std::uint32_t> columns) {
    for (const std::uint32_t column : columns) {
      if (column / 64 >= words_.size()) words_.resize((column / 64) + 1);
      words_[column / 64] |= bit(column);
    }
    for (std::size_t word = 0; word < words_.size(); ++word) {
      earlier_.push_back(static_cast<std::uint32_t>(members_.size()));
      for (std::uint64_t bits = words_[word]; bits != 0; bits &= bits - 1) {
        members_.push_back(static_cast<std::uint32_t>((word * 64) + std::countr_zero(bits)));
      }
    }
  }

  /// The columns that the splits of a tree read, if `wanted(node)`, each once.
  template <class Nodes, class Wanted>
  static std::vector<std::uint32_t> read_by(const Nodes& nodes, std::size_t columns,
                                            Wanted wanted) {
    std::vector<std::uint64_t> seen((columns / 64) + 1);
    std::vector<std::uint32_t> found;
    for (const auto& node : nodes) {
      // Leaves and splits alternate at random, so only the rare condition is a branch.
      const std::uint64_t is_split = node.is_leaf ? 0 : 1;
      const std::size_t column = node.column * is_split;
      const std::uint64_t unseen = ~seen[column / 64] & (is_split << (column % 64));
      if (unseen == 0 || !wanted(node)) continue;
      seen[column / 64] |= unseen;
      found.push_back(node.column);
    }
    return found;
  }

  [[nodiscard]] std::span<const std::uint32_t> members() const { return members_; }
  [[nodiscard]] std::size_t size() const { return members_.size(); }

  /// Whether the members are 0, 1, 2, ... without a gap.
  [[nodiscard]] bool is_prefix() const {
    return members_.empty() || members_.back() + 1 == members_.size();
  }

  [[nodiscard]] bool contains(std::size_t column) const {
    return column / 64 < words_.size() && (words_[column / 64] & bit(column)) != 0;
  }

  /// The place of a member in `members()`.
  [[nodiscard]] std::size_t place(std::size_t column) const {
    if (is_prefix()) return column;
    return earlier_[column / 64] + std::popcount(words_[column / 64] & (bit(column) - 1));
  }

 private:
  static std::uint64_t bit(std::size_t column) { return std::uint64_t{1} << (column % 64); }

  std::vector<std::uint64_t> words_;
  std::vector<std::uint32_t> earlier_;
  std::vector<std::uint32_t> members_;
};

}  // namespace hingewood::forest
