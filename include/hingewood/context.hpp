#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "hingewood/error.hpp"

namespace hingewood {

enum class WarningKind : std::uint8_t {
  general,
  convergence,  ///< A solver stopped short of its tolerance.
  /// A fit is heading for many minutes, and a parameter would shorten it. That is of use only while
  /// the fit runs, so pass it on at once.
  advice,
};

/// Input beyond one of these is refused, with the limit's name.
struct Limits {
  std::size_t line_length = std::size_t{1} << 28;  ///< In bytes, with any quoted line breaks.
  std::size_t columns = std::size_t{1} << 24;      ///< Or the highest LIBSVM index.
  std::size_t categories = 10'000'000;             ///< In one column.
  std::size_t classes = 10'000;
  std::size_t decompressed_size = std::size_t{1} << 40;  ///< Of a compressed file, in bytes.
  std::size_t skipped_text = std::size_t{1} << 24;  ///< Runs of empty lines and comments, in bytes.

  /// Sets one by its name. Throws `ParameterError` if there is none.
  void set(std::string_view name, std::size_t value);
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
  Limits limits = {};
  /// Receives a few words to show beside the progress, such as a search's best value and its bound.
  std::function<void(std::string_view status)> on_status = nullptr;

  void throw_if_cancelled() const {
    if (cancel != nullptr && cancel->load(std::memory_order_relaxed)) throw Cancelled();
  }

  void warn(std::string_view message, WarningKind kind = WarningKind::general) const {
    if (on_warning) on_warning(message, kind);
  }

  /// A copy that reports neither progress nor warnings.
  [[nodiscard]] Context quiet() const {
    return {.threads = threads, .cancel = cancel, .limits = limits};
  }

  [[nodiscard]] Context without_progress() const {
    Context copy = *this;
    copy.on_progress = nullptr;
    return copy;
  }
};

/// The usable cores: the least of CPU affinity, container quota and `OMP_NUM_THREADS`.
int default_thread_count();

}  // namespace hingewood
