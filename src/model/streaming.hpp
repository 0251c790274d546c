#pragma once

#include <span>
#include <string>

#include "core/function_ref.hpp"
#include "data/input_rows.hpp"
#include "hingewood/streaming.hpp"

namespace hingewood::model {

/// As `Model::predict_rows`, but adds to `mismatches` rather than warn of them. A model that knows
/// no names matches by position, so it first sets the `foreign` columns aside.
Predictions predict_batch(const Model& model, const Table& table,
                          std::span<const std::string> foreign, const Extras& extras,
                          data::InputMismatches& mismatches, const Context& context);

/// Reads the file as the model's columns, and the `target`, if any, as its labels or values, and
/// any `weight` column as numbers. The context that comes with a batch reports its progress as a
/// share of the file's.
void for_each_batch(const Model& model, const DataFile& file, const std::string& target,
                    const std::string& weight,
                    FunctionRef<void(const Table&, const Context&)> visit, const Context& context);

}  // namespace hingewood::model
