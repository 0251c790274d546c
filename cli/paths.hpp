#pragma once

#include "arguments.hpp"

namespace hingewood::cli {

/// Refuses, before any work, paths that would fail or lose something at the end of it.
void check_paths(const Arguments& arguments);

}  // namespace hingewood::cli
