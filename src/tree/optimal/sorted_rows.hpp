#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "tree/optimal/orders.hpp"

namespace hingewood::tree {

using Word = std::uint64_t;
constexpr std::size_t word_bits = 64;

/// Some rows, as one bitset for each order, by their places in it.
using RowSet = Buffer<Word>;

/// Rows whose rank in the order is below `rank` go left. With a rank of 0 it is a leaf.
struct Cut {
  std::uint32_t order = 0;
  Code rank = 0;
};

/// The cuts of one order, from the `first` rank up to the `last`. It may be empty.
struct CutRange {
  Code first = 0;
  Code last = 0;
};

/// Calls `visit(place)` for each set bit, rising.
void for_each_place(std::span<const Word> bits, auto visit) {
  for (std::size_t word = 0; word < bits.size(); ++word) {
    for (Word rest = bits[word]; rest != 0; rest &= rest - 1)
      visit((word * word_bits) + static_cast<std::size_t>(std::countr_zero(rest)));
  }
}

/// The training rows in each order. Ranks that no row has are left out, and the rest close up.
class SortedRows {
 public:
  /// `rows` rise and are padded. There is at least one order. The `depth` of the search tells how
  /// much is worth preparing. It uses the caller's threads.
  SortedRows(const CodedColumns& columns, std::span<const Order> orders, std::span<const Row> rows,
             std::size_t depth);

  /// About what it takes of memory, with a search's own share.
  static double bytes_for(std::size_t orders, std::size_t rows);

  [[nodiscard]] std::size_t orders() const { return sorted_.size(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t words() const { return words_; }  ///< Of one bitset.
  [[nodiscard]] const RowSet& all() const { return all_; }

  [[nodiscard]] std::span<const Word> bits(const RowSet& set, std::size_t order) const {
    return {&set[order * words_], words_};
  }
  /// The first place of a rank, and for one above the highest the size.
  [[nodiscard]] std::size_t start(std::size_t order, Code rank) const {
    return sorted_[order].starts[rank];
  }
  /// By place.
  [[nodiscard]] std::span<const Row> rows(std::size_t order) const { return sorted_[order].rows; }
  [[nodiscard]] std::span<const Code> ranks(std::size_t order) const {
    return sorted_[order].ranks;
  }

  [[nodiscard]] std::size_t count(const RowSet& set) const;

  /// The cuts that leave `min_rows` of the set on both sides. It has so many.
  [[nodiscard]] CutRange cuts_of(const RowSet& set, std::size_t order, std::size_t min_rows) const;

  /// The cuts that split the set as this one of them does.
  [[nodiscard]] CutRange equal_cuts(const RowSet& set, Cut cut) const;

  /// The cut of the range that is nearest to halving its rows.
  [[nodiscard]] Code middle(std::size_t order, CutRange range) const;

  void split(const RowSet& set, Cut cut, RowSet& left, RowSet& right) const;

 private:
  struct Sorted {
    std::vector<Row> rows;
    std::vector<Code> ranks;
    std::vector<std::uint32_t> starts;  ///< The first place of each rank, and then the size.
    std::vector<std::uint32_t> marks;   ///< Some of the `starts`, with the first and the last.
    /// The rows before each of the inner `marks`, made when the order is first cut.
    mutable Buffer<Word> prefixes;
    mutable std::once_flag has_prefixes;
  };

  /// Calls `visit(bit)` for each bit of the rows of `among` that have these places in the order.
  void for_each_bit(std::size_t order, std::size_t begin, std::size_t end, const RowSet& among,
                    const auto& visit) const;

  std::size_t size_;
  std::size_t words_;
  std::vector<Sorted> sorted_;
  Buffer<std::uint32_t> bits_of_row_;  ///< Row after row, its bit of a `RowSet` for each order.
  RowSet all_;
};

}  // namespace hingewood::tree
