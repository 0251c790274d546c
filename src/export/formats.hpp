#pragma once

#include <string>
#include <string_view>

#include "hingewood/model.hpp"

namespace hingewood {

std::string to_json(const Model& model, const Context& context);
std::string to_dot(const Model& model);
std::string tree_to_sql(const Model& model, const Context& context);
std::string linear_to_sql(const Model& model);
std::string to_libsvm(const Model& model, const Context& context);
std::string to_c(const Model& model, std::string_view name, const Context& context);

/// The name of an input column, or "x" and its index if the model has no names.
std::string export_name(const Schema& schema, std::size_t column);

/// Whether the model predicts a row that lacks a number.
bool takes_missing_numbers(const Model& model);

}  // namespace hingewood
