#pragma once

#include <span>
#include <vector>

#include "hingewood/tuning.hpp"

namespace hingewood {

/// Every combination of the axes' values, with the last axis changing fastest.
std::vector<Params> grid_candidates(const Params& params, std::span<const GridAxis> grid);

/// `chosen`, or else the task's default. Throws `ParameterError` if it is another task's.
Metric settle_metric(std::optional<Metric> chosen, Task task);

void check_time_limit(double seconds);

}  // namespace hingewood
