#include "svm/long_fit.hpp"

#include <memory>
#include <utility>

#include "svm/approximate/landmark_fit.hpp"
#include "svm/kernel/kernel_function.hpp"

namespace hingewood::svm {
namespace {

constexpr double long_seconds = 300;
/// Earlier than this, progress says little about the whole.
constexpr double settling_seconds = 30;
/// With fewer, a thousand landmarks save little.
constexpr std::size_t fewest_rows = 10'000;

bool landmarks_would_serve(const SvmParams& params, Task task) try {
  check_landmark_params(params, task);
  return is_always_mercer(params.kernel, params.coef0);
} catch (const ParameterError&) {
  return false;
}

/// Classes that overlap need about one kernel value for each pair of rows, and hard problems more.
double expected_seconds(const FitSize& size) {
  constexpr double cells_per_second = 5e10;
  constexpr double cells_per_function_call = 20;
  const auto rows = static_cast<double>(size.rows);
  return rows * rows * (size.cells_per_row + cells_per_function_call) /
         (cells_per_second * static_cast<double>(size.threads));
}

void advise_landmarks(const Context& context) {
  context.warn(
      "this exact kernel fit may take many minutes; n_landmarks=1000 (--n-landmarks 1000) fits an "
      "approximate model, in a time that grows only in step with the rows",
      WarningKind::advice);
}

}  // namespace

Context watch_for_long_fit(const SvmParams& params, Task task, const FitSize& size,
                           const Context& context, std::function<double()> elapsed) {
  if (!context.on_warning || size.rows < fewest_rows || params.n_landmarks ||
      params.max_iter >= 0 || params.time_limit < long_seconds ||
      !landmarks_would_serve(params, task)) {
    return context;
  }
  if (expected_seconds(size) >= long_seconds) {
    advise_landmarks(context);
    return context;
  }
  Context watched = context;
  watched.on_progress = [context, elapsed = std::move(elapsed),
                         advised = std::make_shared<bool>()](double fraction) {
    if (context.on_progress) context.on_progress(fraction);
    const double seconds = elapsed();
    const bool has_long_to_go = seconds * (1 - fraction) >= long_seconds * fraction;
    if (seconds >= settling_seconds && has_long_to_go && !std::exchange(*advised, true))
      advise_landmarks(context);
  };
  return watched;
}

}  // namespace hingewood::svm
