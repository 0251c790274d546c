#pragma once

#include "data/input_rows.hpp"
#include "hingewood/explain.hpp"

namespace hingewood {

/// Fills in the base and the values, which have their sizes and are zero. An unknown column sends a
/// row both ways, in proportion to the training weight. It uses the caller's threads.
void explain_trees(const Model& model, const InputRows& input, Explanation& out,
                   const Context& context);

}  // namespace hingewood
