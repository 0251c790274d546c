#pragma once

#include <optional>
#include <vector>

#include "hingewood/tuning.hpp"

/// The threshold of a model of two classes, from its scores on rows that it did not learn from.
namespace hingewood::select {

/// Where the second class's decision values, or else its probabilities, cut one fold's rows.
struct Cutoffs {
  double median_of_first = 0;
  double median_of_second = 0;
  double break_even = 0;  ///< As many rows are called the second class as are so.
};

/// Empty unless the rows have two classes and their scores differ.
std::optional<Cutoffs> cutoffs_of(const Truth& truth, const Predictions& predictions);

/// The break-even point, at which precision equals recall, if the most probable class would miss
/// over half the rows of either. A model with class weights or a rule is left as its user set it.
/// A single tree is cut by its own leaves on the `examples`, since a fold's tree has other leaves.
std::optional<double> choose_threshold(const Model& model, const Tuning& tuning,
                                       const Examples& examples, std::vector<Cutoffs> folds,
                                       const Context& context);

}  // namespace hingewood::select
