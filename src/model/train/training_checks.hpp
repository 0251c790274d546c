#pragma once

#include <cstddef>
#include <span>

#include "hingewood/model.hpp"

/// What training refuses or warns of, whatever the learner.
namespace hingewood::model {

/// Beyond `validate`, refuses what has no meaning for the task.
void check_params(const Params& params, Task task, const Model* warm_start);

/// Throws unless the kind of model and the task take several targets.
void check_several_targets(const Params& params, Task task);

void check_sizes(const Table& features, std::size_t labels, std::span<const double> weights);
void check_weights(const Table& features, std::span<const double> weights);
void check_values(const Table& features, std::span<const double> values);

/// `check_weights` for a part of the rows, which may weigh nothing.
double sum_weights(const Table& features, std::span<const double> weights);

/// A single class is an error, or only a warning if `fewest` is 1.
void check_classes(const Table& features, const Classes& target, std::span<const double> weights,
                   std::size_t fewest, const Context& context);

/// Refuses a table's target if "inf" among numbers has made its labels text, or if nearly every row
/// has a class of its own.
void check_labels(const Table& table, const Classes& classes);

/// Such a column lets the model learn the rows by heart, and widens each of them greatly.
void warn_of_identifiers(const Schema& schema, std::size_t rows,
                         std::span<const std::string> kept_columns, const Context& context);

/// Refuses a column with more categories than the limit.
void check_categories(const Schema& schema, const Context& context);

}  // namespace hingewood::model
