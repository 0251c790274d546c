#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "tree/tree_data.hpp"

namespace hingewood::tree {

/// A row, and the part of its weight that a fold holds out.
struct HeldRow {
  std::size_t row;
  double part;
};

/// Assigns the rows with weight to the folds, evenly by class and by weight.
///
/// Copies of a row go with it. A line in a table of counts is spread as that many rows, and so is a
/// row that far outweighs all but a few, since a single fold would make it the only one to matter.
class FoldAssignment {
 public:
  FoldAssignment(const TreeData& data, std::span<const double> weights, std::size_t most_folds,
                 Random random);

  [[nodiscard]] std::size_t folds() const { return folds_; }

  /// One over the effective number of rows.
  [[nodiscard]] double squared_shares() const { return squared_shares_; }

  [[nodiscard]] std::vector<HeldRow> held_out(std::size_t fold) const;

 private:
  [[nodiscard]] std::size_t original(std::size_t row) const {
    return data_->originals.empty() ? row : data_->originals[row];
  }

  const TreeData* data_;
  std::span<const double> weights_;
  std::vector<double> pieces_;
  std::vector<std::uint8_t> starts_;  ///< The fold of a row's first piece.
  std::size_t most_folds_;
  std::size_t folds_ = 0;
  double squared_shares_ = 0;
};

}  // namespace hingewood::tree
