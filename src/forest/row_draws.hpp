#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "hingewood/context.hpp"
#include "hingewood/tree.hpp"
#include "tree/tree_data.hpp"

/// Which rows each of a forest's trees learns from. docs/trees.md gives the rules.
namespace hingewood::forest {

enum class TreeStream : std::uint8_t { rows, columns, splits, turns, copies, shuffles = 100 };

inline Random tree_stream(const ForestParams& params, std::size_t tree, TreeStream purpose) {
  return Random(static_cast<std::uint64_t>(params.tree.random_state))
      .branch(tree)
      .branch(static_cast<std::uint64_t>(purpose));
}

/// How often a tree's sample holds each row, if it draws uniformly from those that have weight.
std::vector<std::uint32_t> uniform_sample(std::span<const double> weights,
                                          const ForestParams& params, std::size_t tree);

/// The same if it draws in proportion to `rates`.
std::vector<std::uint32_t> weighted_sample(std::span<const double> rates, bool are_counts,
                                           const ForestParams& params, std::size_t tree);

/// Zero only if there are no rates.
std::uint32_t rates_digest(std::span<const double> rates);

/// A bit for each row, 64 to a word.
using RowBits = std::vector<std::uint64_t>;

/// The samples of one fit. The data and the parameters must outlive it.
class RowDraws {
 public:
  RowDraws(const tree::TreeData& data, const ForestParams& params);

  /// As `OutOfBagResults::rates`.
  [[nodiscard]] const std::vector<double>& rates() const { return rates_; }

  /// What the tree with this number grows with.
  [[nodiscard]] std::vector<double> tree_weights(std::size_t number) const;

  /// Records in a new tree how its rows were drawn.
  void mark(Tree& tree) const;

  /// Whether this fit can tell the sample of a tree, which may come from a warm start.
  [[nodiscard]] bool knows(const Tree& tree) const;

  /// For each tree, the rows that have a sample weight and are out of its bag.
  [[nodiscard]] std::vector<RowBits> left_out(std::span<const Tree> trees,
                                              const Context& context) const;

 private:
  [[nodiscard]] RowBits left_out(const Tree& tree, std::size_t number) const;
  [[nodiscard]] std::vector<std::uint32_t> sample(bool by_weight, std::size_t number) const;

  const tree::TreeData* data_;
  const ForestParams* params_;
  std::vector<double> rates_;
  std::vector<double> draw_weights_;  ///< What one draw of each row weighs, if there are rates.
  std::uint32_t digest_ = 0;
};

}  // namespace hingewood::forest
