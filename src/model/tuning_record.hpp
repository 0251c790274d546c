#pragma once

#include "hingewood/tuning.hpp"
#include "model/bytes.hpp"

/// The record of a search, as a model and its file keep it.
namespace hingewood {

/// The same model with this record, and the threshold that the search chose.
Model with_tuning(const Model& model, Tuning tuning, std::optional<double> threshold);

void write_tuning(ByteWriter& out, const Tuning& tuning);

/// `params` and `task` are those of the model that the record belongs to.
Tuning read_tuning(ByteReader& in, const Params& params, Task task);

}  // namespace hingewood
