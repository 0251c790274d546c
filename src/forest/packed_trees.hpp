#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "core/buffer.hpp"
#include "forest/column_set.hpp"
#include "hingewood/tree.hpp"

namespace hingewood::forest {

/// A row is read as one key for each slot. Slot 0 holds zero, and the others follow in this order.
/// Columns that no split reads need no slot.
struct Slots {
  /// The code that stands for a missing value and all higher codes in a mask.
  static constexpr std::uint32_t last_mask_code = 31;

  ColumnSet numbers;  ///< Their keys order as the numbers do.
  ColumnSet masked;   ///< Categories, for splits that list low codes only.
  ColumnSet listed;   ///< Categories, for the other splits.

  static constexpr std::size_t first_number = 1;
  [[nodiscard]] std::size_t first_masked() const { return first_number + numbers.size(); }
  [[nodiscard]] std::size_t first_listed() const { return first_masked() + masked.size(); }
  [[nodiscard]] std::size_t count() const { return first_listed() + listed.size(); }
};

/// A step from here adds `jump` to the node's number, and one more to go right.
///
/// A leaf has slot 0 and no jump. That slot's key exceeds no `test`, so a walk stays where it is.
struct WideNode {
  static constexpr std::size_t largest_field = 0xFFFFFFFF;

  /// For a number, the greatest key that goes left. For masked categories, a bit for each code that
  /// goes right. For listed ones, where `PackedTree::bitsets` has them. For a leaf, its outcome.
  std::uint32_t test;
  std::uint32_t jump;
  std::uint32_t slot;

  static WideNode from(const WideNode& node) { return node; }
  [[nodiscard]] WideNode wide() const { return *this; }
};

/// The same in one word.
struct NarrowNode {
  static constexpr std::size_t largest_field = 0xFFFF;

  std::uint64_t word;

  static NarrowNode from(const WideNode& node) {
    return {node.test | (std::uint64_t{node.jump} << 32) | (std::uint64_t{node.slot} << 48)};
  }

  [[nodiscard]] WideNode wide() const {
    return {static_cast<std::uint32_t>(word), static_cast<std::uint16_t>(word >> 32),
            static_cast<std::uint32_t>(word >> 48)};
  }
};

struct LeafShare {
  std::uint32_t label = 0;
  bool is_last = false;
  double share = 0;
};

/// A tree's side arrays. A leaf's outcome is a place in `values` for regression. Otherwise it is
/// the label that takes the whole vote, or the class count plus a place in `shares`.
struct PackedTree {
  /// The `test` of a split whose codes are too far apart for a bitset.
  static constexpr std::uint32_t no_bitset = ~std::uint32_t{0};

  std::size_t root = 0;
  std::size_t depth = 0;  ///< The most steps that a walk takes.
  std::vector<double> values;
  std::vector<LeafShare> shares;
  /// Each is its lowest code, its number of bits, and then a bit for each code that is listed.
  std::vector<std::uint32_t> bitsets;
};

/// All trees' nodes in one array, each tree level by level, so that siblings are adjacent.
struct PackedTrees {
  /// The trees outlive this. It uses the caller's threads.
  PackedTrees(std::span<const Tree> fitted, std::size_t width, Voting voting);

  /// The number of values in a row's prediction.
  [[nodiscard]] std::size_t outputs() const { return class_count == 0 ? 1 : class_count; }

  std::span<const Tree> originals;
  std::size_t columns;
  std::size_t class_count;  ///< With several targets, their outputs are summed as shares are.
  Slots slots;
  std::vector<PackedTree> trees;
  /// Wide only if a slot or a jump needs it.
  std::variant<Buffer<NarrowNode>, Buffer<WideNode>> nodes;
  Buffer<std::uint32_t> origins;      ///< Each node's number in its original tree.
  Buffer<std::uint8_t> missing_left;  ///< For each node, 0 or 1.
};

}  // namespace hingewood::forest
