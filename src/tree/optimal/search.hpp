#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "tree/optimal/loss.hpp"

namespace hingewood::tree {

/// A tree's nodes in depth-first order, with its cost. It may have none, and is then unreachable.
struct Subtree {
  Cost cost = unreachable;
  std::vector<Cut> cuts = {};

  static Subtree joined(Cut cut, const Subtree& left, const Subtree& right);
};

/// The number of nodes of the subtree that the `cuts` start with.
std::size_t subtree_size(std::span<const Cut> cuts);

/// What a search minimises, and when it has to give up.
struct SearchProblem {
  const SortedRows* sorted;
  const Loss* loss;
  Cost price;  ///< Of a leaf, and above zero.
  std::size_t min_rows;
  /// Asked before each cut is tried, on any thread. It may throw.
  std::function<bool()> is_out_of_time;
};

struct SearchResult {
  Subtree best;
  Cost lower_bound = 0;  ///< No tree of the depth costs less.

  /// But for a tie, in which another tree may have fewer leaves.
  [[nodiscard]] bool is_optimal() const {
    return lower_bound >= best.cost - (tie_price * (std::ssize(best.cuts) + 1) / 2);
  }
};

/// Finds the best tree of the depth for the rows if it costs less than `cap`, and else proves that
/// none does: branch and bound over every cut, as ConTree (Brita, van der Linden and Demirović,
/// 2025), but best first and on staircases of bounds.
///
/// Each cut that it tries takes one of the `steps`. Without steps or time it returns what it has.
/// `on_round` hears of the result so far. It uses the caller's threads, which change no result.
SearchResult search_tree(const SearchProblem& problem, const RowSet& rows, int depth, Cost cap,
                         std::int64_t& steps,
                         const std::function<void(const SearchResult&)>& on_round = nullptr);

}  // namespace hingewood::tree
