#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "core/deadline.hpp"
#include "hingewood/context.hpp"

namespace hingewood::svm {

class GradientCache;

struct SolverSettings {
  /// The bound on both the violation and the relative duality gap.
  double tolerance = 1e-3;
  std::int64_t step_limit = -1;  ///< Negative for none.
  Deadline deadline = Deadline();
  bool shrinking = true;
  bool starts_in_double = false;            ///< Because an earlier fit ended so.
  GradientCache* gradient_cache = nullptr;  ///< Read, and left for the next fit.
  std::size_t cache_bytes = 0;
  const Context* context = nullptr;
  std::function<void(double fraction)> on_progress = nullptr;
};

}  // namespace hingewood::svm
