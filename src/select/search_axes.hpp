#pragma once

#include <span>
#include <string>
#include <vector>

#include "hingewood/tuning.hpp"

namespace hingewood::select {

/// All the values that a search may give one parameter, from the simplest model up.
struct SearchAxis {
  std::string name;
  std::vector<ParamValue> values = {};
  /// The coarse grid takes every `stride`-th value from `first` to `last`; `start` is one of them.
  int first = 0;
  int start = 0;
  int last = 0;
  int stride = 1;
};

/// Every combination of the axes' values, with the last axis changing fastest.
std::vector<Params> grid_candidates(const Params& params, std::span<const GridAxis> grid);

/// The parameters that a search without a grid moves.
std::vector<std::string> tunable_names(const Params& params, Task task,
                                       std::span<const std::string> fixed);

/// Centred on the scale of the columns, the target and the weights.
SearchAxis search_axis(const std::string& name, const Examples& examples, const Params& params,
                       const Context& context);

/// Whether a search should also try the scale rank.
bool may_gain_by_ranks(const Examples& examples, const Params& params, const Context& context);

}  // namespace hingewood::select
