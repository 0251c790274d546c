#pragma once

#include <vector>

#include "model/learner.hpp"

namespace hingewood::model {

/// The training rows as an SVM takes them, and how to treat later rows alike.
struct SvmRows {
  data::Preparation preparation;
  Matrix rows;
  /// Empty, or the weights to use in place of the training data's, which leave out rows with wild
  /// cells.
  std::vector<double> weights = {};

  [[nodiscard]] TrainingData reweighted(TrainingData training) const {
    if (!weights.empty()) training.targets.weights = weights;
    return training;
  }
};

/// Imputes, scales and encodes. Warns if scaling is off and the columns need it, or if it meets
/// wild cells.
SvmRows scaled_rows(const TrainingData& training, Scaling scale, bool impute,
                    const Context& context);

/// For a kernel on columns that are not scaled, where one wild cell decides `gamma`.
void warn_of_wild_cells(const TrainingData& training, const Context& context);

/// Only checks that the cells are finite.
SvmRows unchanged_rows(const TrainingData& training, const Context& context);

}  // namespace hingewood::model
