#pragma once

#include "arguments.hpp"
#include "console.hpp"

namespace hingewood::cli {

/// `flags` holds what the command line says about reading the data.
void run_report(const Arguments& arguments, const ReadOptions& flags, Console& console);

}  // namespace hingewood::cli
