#include "svm/long_fit.hpp"

#include <fmt/core.h>

#include <memory>
#include <utility>

#include "svm/local/cell_choice.hpp"

namespace hingewood::svm {
namespace {

constexpr double long_seconds = 300;
/// Earlier than this, progress says little about the whole.
constexpr double settling_seconds = 30;
/// With fewer, cells and landmarks save little.
constexpr std::size_t fewest_rows = 10'000;

bool cells_would_serve(const SvmParams& params, Task task) try {
  check_cell_params(params, task);
  return params.kernel != Kernel::linear;  // That has a model of its own.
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

void advise(bool suits_landmarks, const Context& context) {
  context.warn(
      fmt::format("this exact kernel fit may take many minutes; {} fits an approximate model that "
                  "suits these rows, in a time that grows only in step with them",
                  suits_landmarks ? "n_landmarks=1000 (--n-landmarks 1000)"
                                  : "cell_size=\"auto\" (--cell-size auto)"),
      WarningKind::advice);
}

}  // namespace

Context watch_for_long_fit(const SvmParams& params, Task task, const FitSize& size,
                           std::function<bool()> suits_landmarks, const Context& context,
                           std::function<double()> elapsed) {
  if (!context.on_warning || size.rows < fewest_rows || params.n_landmarks || params.cell_size ||
      params.max_iter >= 0 || params.time_limit < long_seconds ||
      !cells_would_serve(params, task)) {
    return context;
  }
  if (expected_seconds(size) >= long_seconds) {
    advise(suits_landmarks(), context);
    return context;
  }
  Context watched = context;
  watched.on_progress = [context, suits_landmarks = std::move(suits_landmarks),
                         elapsed = std::move(elapsed),
                         advised = std::make_shared<bool>()](double fraction) {
    if (context.on_progress) context.on_progress(fraction);
    const double seconds = elapsed();
    const bool has_long_to_go = seconds * (1 - fraction) >= long_seconds * fraction;
    if (seconds >= settling_seconds && has_long_to_go && !std::exchange(*advised, true))
      advise(suits_landmarks(), context);
  };
  return watched;
}

}  // namespace hingewood::svm
