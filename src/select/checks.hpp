#pragma once

#include <optional>

#include "hingewood/tuning.hpp"

/// What cross-validation and a search refuse before they fit anything.
namespace hingewood::select {

/// Refuses examples that cannot be scored, and groups that do not match them.
void check_examples(const Examples& examples, const FoldOptions& options);

/// Throws `ParameterError` if the metric is another task's, or the task has none.
void check_metric(std::optional<Metric> metric, Task task);

void check_costs(std::optional<Metric> metric, const Examples& examples);
void check_times(const FoldOptions& options, std::size_t rows);
void check_time_limit(double seconds);

}  // namespace hingewood::select
