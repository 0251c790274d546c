#pragma once

#include <span>
#include <vector>

#include "hingewood/context.hpp"
#include "hingewood/tree_model.hpp"
#include "tree/tree_data.hpp"

/// Each row is predicted by the trees whose sample lacks it. `data` and `params` are those of the
/// fit.
namespace hingewood::forest {

struct OutOfBag {
  /// As `PackedForest::predict`. NaN for a row that was never out of bag, or has no weight.
  std::vector<double> predictions;
  /// Accuracy or R^2 over the other rows, by their sample weights; NaN if there are none.
  double score = 0;
  std::size_t rows_never_out = 0;  ///< Of those with weight.
  std::vector<OutOfBagStep> curve = {};
};

/// The weighted sum of the squared deviations of the targets of one or more rows.
double squared_deviations(const tree::TreeData& data, std::span<const std::size_t> rows);

/// Over some of the rows, and as a mean over the targets.
double r_squared(const tree::TreeData& data, std::span<const double> predictions,
                 std::span<const std::size_t> rows);

OutOfBag out_of_bag(std::span<const Tree> trees, const tree::TreeData& data,
                    const ForestParams& params, const Context& context);

/// For each column, how much the trees' balanced accuracy or R^2 on their out-of-bag rows falls
/// when each takes its cell in the column from a random row. Rows count by their sample weights.
std::vector<double> out_of_bag_importances(std::span<const Tree> trees, const tree::TreeData& data,
                                           const ForestParams& params, const Context& context);

}  // namespace hingewood::forest
