#pragma once

#include <string>

#include "hingewood/detail/summary.hpp"
#include "hingewood/detail/text_layout.hpp"

/// Each is empty for a model without trees.
namespace hingewood::render {

/// The trees' size, and a forest's out-of-bag score.
TextRows tree_summary(const Model& model, const Summary& summary);

/// The columns that the splits use, from the most important.
std::string importance_listing(const Model& model, const Summary& summary);

}  // namespace hingewood::render
