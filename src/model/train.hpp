#pragma once

#include <span>

#include "hingewood/examples.hpp"

namespace hingewood {

struct SharedKernel;

/// What sets one fit apart from others on the same examples.
struct FitChoices {
  std::span<const double> weights = {};  ///< In place of the examples' own.
  const Model* warm_start = nullptr;
  const SharedKernel* kernel = nullptr;  ///< Used if it suits the fit.
};

Model fit_examples(const Examples& examples, const Params& params, const FitChoices& choices, const Context& context);

}  // namespace hingewood
