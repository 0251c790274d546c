#pragma once

#include "arguments.hpp"
#include "console.hpp"

namespace hingewood::cli {

/// Carries out the command. Throws as the library does.
void run(const Arguments& arguments);

/// `flags` holds what the command line says about reading the data.
void run_explain(const Arguments& arguments, const ReadOptions& flags, Console& console);
void run_report(const Arguments& arguments, const ReadOptions& flags, Console& console);

}  // namespace hingewood::cli
