#pragma once

#include <span>
#include <vector>

#include "hingewood/tuning.hpp"

namespace hingewood {

/// Every combination of the axes' values, with the last axis changing fastest.
std::vector<Params> grid_candidates(const Params& params, std::span<const GridAxis> grid);

bool gives_probabilities(const Params& params);

/// Throws `ParameterError` if the metric is another task's, or the task has none.
void check_metric(std::optional<Metric> metric, Task task);

/// AUROC needs both classes in at least half of the `folds`, if there are any.
Metric default_metric(const Examples& examples, std::span<const Split> folds);

void check_time_limit(double seconds);

}  // namespace hingewood
