#pragma once

#include "arguments.hpp"

namespace hingewood::cli {

/// Carries out the command. Throws as the library does.
void run(const Arguments& arguments);

}  // namespace hingewood::cli
