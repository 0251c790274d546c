#pragma once

#include "arguments.hpp"

namespace hingewood::cli {

/// Refuses, before any work, paths that would fail or lose something at the end of it.
void check_paths(const Arguments& arguments);

/// Whether the command writes a model to something other than a file.
bool pipes_model(const Arguments& arguments);

}  // namespace hingewood::cli
