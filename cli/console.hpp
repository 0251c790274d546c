#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "hingewood/context.hpp"

namespace hingewood::cli {

/// Fills the place of any standard stream that is closed, or the next file to be opened would take
/// it. Reading the input or writing the output still fails.
void hold_standard_streams();

/// Makes Ctrl-C, and a request to terminate, cancel every context of a `Console`.
void catch_interrupts();

/// The exit code for the signal that came: 130 for Ctrl-C.
int interrupt_code();

/// Writes "hingewood: message" to standard error.
void complain(std::string_view message);

/// The terminal's side of a command: results on standard output, the rest on standard error.
class Console {
 public:
  Console(int threads, bool quiet, const Limits& limits);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { erase_bar(); }

  /// For a step of work, whose progress bar has this `label`. The console must outlive it.
  Context context(std::string_view label = "");

  /// Advice is given once.
  void warn(std::string_view message, WarningKind kind = WarningKind::general);

  /// Throws if the text cannot be written. A `ClosedPipe` ends the command, so save files first.
  void print(std::string_view text, const char* path = "-");

  void erase_bar();

 private:
  using Clock = std::chrono::steady_clock;

  void draw_bar(std::string_view label, double fraction, Clock::time_point start);

  int threads_;
  Limits limits_;
  bool draws_;
  std::string status_;
  bool bar_shown_ = false;
  bool has_advised_ = false;
  Clock::time_point last_drawn_ = Clock::now();
};

}  // namespace hingewood::cli
