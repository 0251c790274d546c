#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string_view>

#include "hingewood/error.hpp"

namespace hingewood {

enum class WarningKind : std::uint8_t {
  general,
  convergence,  ///< A solver stopped short of its tolerance.
};

/// How a call runs and whom it tells. Nothing here changes a result.
///
/// The callbacks may run on any thread, but never two at once.
struct Context {
  /// Zero means `default_thread_count()`.
  int threads = 0;
  /// Receives an estimate of the share of the work that is done, which never falls.
  std::function<void(double fraction)> on_progress = nullptr;
  std::function<void(std::string_view message, WarningKind kind)> on_warning = nullptr;
  /// Set the flag from any thread or a signal handler, and the call throws `Cancelled`.
  const std::atomic<bool>* cancel = nullptr;

  void throw_if_cancelled() const {
    if (cancel != nullptr && cancel->load(std::memory_order_relaxed)) throw Cancelled();
  }

  void warn(std::string_view message, WarningKind kind = WarningKind::general) const {
    if (on_warning) on_warning(message, kind);
  }
};

/// The usable cores: the least of CPU affinity, container quota and `OMP_NUM_THREADS`.
int default_thread_count();

}  // namespace hingewood
