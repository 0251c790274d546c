#pragma once

#include <cstddef>
#include <functional>

#include "core/deadline.hpp"
#include "hingewood/context.hpp"
#include "hingewood/svm_params.hpp"
#include "hingewood/task.hpp"

namespace hingewood::svm {

struct FitSize {
  std::size_t rows = 0;  ///< Those with weight.
  double cells_per_row = 0;
  std::size_t threads = 1;
};

/// The context for an exact fit, which advises cells or landmarks once if the fit is heading for
/// many minutes: at once if its size says so, or else when its progress lags behind the `elapsed`
/// time. It gives none if cells would be refused, or if a limit ends the fit sooner.
Context watch_for_long_fit(const SvmParams& params, Task task, const FitSize& size,
                           std::function<bool()> suits_landmarks, const Context& context,
                           std::function<double()> elapsed = std::bind_front(&Stopwatch::seconds,
                                                                             Stopwatch()));

}  // namespace hingewood::svm
