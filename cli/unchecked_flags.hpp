#pragma once

#include <map>
#include <string>

#include "arguments.hpp"

namespace hingewood::cli {

/// Values that are checked once the whole line is known.
struct UncheckedFlags {
  std::string model = "svm";
  std::string task = "auto";
  std::map<std::string, std::string> params;
  std::string fold_flag;    ///< One that was given and needs folds.
  std::string search_flag;  ///< One that was given, of those that `train` takes only to tune.
};

/// Completes `arguments`. Throws `ParameterError` for flags that do not go together.
void check_flags(UncheckedFlags unchecked, Arguments& arguments);

}  // namespace hingewood::cli
