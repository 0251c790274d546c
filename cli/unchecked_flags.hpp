#pragma once

#include <map>
#include <string>

#include "arguments.hpp"

namespace hingewood::cli {

/// Values that are checked once the whole line is known.
struct UncheckedFlags {
  std::string task = "auto";
  std::map<std::string, std::string> params;
  std::string search_flag;  ///< One that was given, of those that `train` takes only to tune.
};

/// Completes `arguments`. Throws `ParameterError` for flags that do not go together.
void check_flags(UncheckedFlags unchecked, Arguments& arguments);

/// Fills in from the model of `--like` what no flag has given.
void take_after(const Model& earlier, Arguments& arguments, const Context& context);

}  // namespace hingewood::cli
