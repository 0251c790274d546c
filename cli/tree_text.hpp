#pragma once

#include <string>

#include "hingewood/model.hpp"
#include "text_layout.hpp"

/// What is printed of a tree or a forest. Each is empty for any other kind of model.
namespace hingewood::cli {

/// The lines that `train` and `show` both print.
TextRows tree_summary(const Model& model);

/// The columns that matter, most important first.
std::string importance_listing(const Model& model);

/// A single tree's rules.
std::string rule_listing(const Model& model);

}  // namespace hingewood::cli
