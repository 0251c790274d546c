#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tree/optimal/loss.hpp"

namespace hingewood::tree {

/// Finds the best stump by popcounts, where a row's weight depends only on its class.
///
/// With class a on the left and b on the right, a cut gets right all of b plus the lead of a over b
/// on its left. Within a word that lead grows at most by the word's rows of a, so only the few
/// words that could then win are opened.
class CountedStumps {
 public:
  static constexpr std::size_t most_classes = 32;

  /// `weights` has one for each class, which is negative if it has no rows.
  CountedStumps(const SortedRows& sorted, std::span<const std::int32_t> classes,
                std::span<const Cost> weights);

  /// Writes the weight of each class.
  void weigh(const RowSet& set, std::span<Cost> totals) const;

  [[nodiscard]] Stump best(const RowSet& set, Cost price, std::size_t min_rows) const;

 private:
  class PairSearch;

  const SortedRows* sorted_;
  std::vector<RowSet> members_;  ///< Of each class.
  RowSet ends_;                  ///< The places after which a cut can be made.
  Cost unit_ = 0;
  std::vector<Cost> weights_;  ///< In that unit.
};

}  // namespace hingewood::tree
