#include "model/target_scale.hpp"

#include <fmt/core.h>

#include <cmath>

namespace hingewood {
namespace {

/// The largest deviation of the target, over the total weight, that C = 1 follows well. A kernel
/// needs more of C, because each row moves only the predictions near it.
constexpr double linear_reach = 0.5;
constexpr double kernel_reach = 0.03;
/// Up to here the trouble is a lack of rows, and not the unit.
constexpr double small_deviation = 10;

void warn_beyond(double reach, const Lesson& lesson, const Context& context) {
  // Cross-validation, whose fits have a memory, shows the scores themselves.
  if (lesson.task != Task::regress || lesson.memory != nullptr) return;
  double total = 0;
  double mean = 0;
  double squares = 0;
  for (std::size_t row = 0; row < lesson.values.size(); ++row) {
    const double weight = lesson.weights.empty() ? 1 : lesson.weights[row];
    if (weight == 0) continue;
    const double step = lesson.values[row] - mean;
    total += weight;
    mean += step * (weight / total);
    squares += weight * step * (lesson.values[row] - mean);
  }
  const double deviation = std::sqrt(squares / total);
  if (!std::isfinite(deviation) || deviation <= small_deviation || deviation <= reach * total)
    return;
  context.warn(fmt::format(
      "C = 1 is too small for a target with a standard deviation of {0:.6g}, so the model will "
      "underfit; tune it, or start from a C of {0:.6g}",
      std::round(deviation)));
}

}  // namespace

void warn_of_wide_target(const SvmParams& params, const Lesson& lesson, const Context& context) {
  if (params.C != 1 || params.scale == Scaling::none || params.kernel == Kernel::precomputed)
    return;
  warn_beyond(params.kernel == Kernel::linear ? linear_reach : kernel_reach, lesson, context);
}

void warn_of_wide_target(const LinearParams& params, const Lesson& lesson, const Context& context) {
  if (params.C != 1 || params.scale == Scaling::none ||
      params.loss == Loss::squared_epsilon_insensitive) {
    return;
  }
  warn_beyond(linear_reach, lesson, context);
}

}  // namespace hingewood
