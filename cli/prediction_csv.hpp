#pragma once

#include <span>

#include "hingewood/model.hpp"
#include "hingewood/output_file.hpp"

namespace hingewood::cli {

/// Writes the `kept` columns, then "prediction", then any probabilities and decision values.
void write_predictions(OutputFile& out, const Model& model, const Predictions& predictions,
                       const Extras& extras, std::span<const Column> kept);

}  // namespace hingewood::cli
