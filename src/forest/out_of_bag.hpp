#pragma once

#include <span>
#include <vector>

#include "hingewood/context.hpp"
#include "hingewood/tree_model.hpp"
#include "tree/tree_data.hpp"

/// Each row judged by the trees whose sample lacks it. `data` and `params` are those of the fit.
namespace hingewood {

struct OutOfBag {
  /// As `PackedForest::predict`. NaN for a row that was never out of bag, or has no weight.
  std::vector<double> predictions;
  /// Accuracy or R^2 over the other rows, each counting once; NaN if there are none.
  double score = 0;
  std::size_t rows_never_out = 0;  ///< Of those with weight.
  std::vector<OutOfBagStep> curve = {};
};

OutOfBag out_of_bag(std::span<const Tree> trees, const TreeData& data, const ForestParams& params,
                    const Context& context);

/// For each column, how much a tree's out-of-bag accuracy or R^2 falls on average when the column
/// is shuffled among its out-of-bag rows.
std::vector<double> out_of_bag_importances(std::span<const Tree> trees, const TreeData& data,
                                           const ForestParams& params, const Context& context);

}  // namespace hingewood
