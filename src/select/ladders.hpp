#pragma once

#include <span>
#include <string>
#include <vector>

#include "hingewood/examples.hpp"

namespace hingewood {

/// All the values that a search may give one parameter, from the simplest model up.
struct Ladder {
  std::string name;
  std::vector<ParamValue> rungs = {};
  /// The coarse grid takes every `stride`-th rung from `first` to `last`; `start` is one of them.
  int first = 0;
  int start = 0;
  int last = 0;
  int stride = 1;
};

/// The parameters that a search without a grid moves.
std::vector<std::string> tunable_names(const Params& params, Task task,
                                       std::span<const std::string> fixed);

/// Centred on the scale of the columns, the target and the weights.
Ladder ladder_for(const std::string& name, const Examples& examples, const Params& params,
                  const Context& context);

/// Of two candidates of one kind, the simpler has the lesser list.
std::vector<double> complexity(const Params& params);

}  // namespace hingewood
