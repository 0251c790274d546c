#pragma once

#include <span>

#include "hingewood/model.hpp"
#include "hingewood/output_file.hpp"

namespace hingewood::cli {

/// Writes the `kept` columns, then "prediction", then any decision values by class.
void write_predictions(OutputFile& out, const Model& model, const Predictions& predictions,
                       std::span<const Column> kept);

}  // namespace hingewood::cli
