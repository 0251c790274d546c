#include "console.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <utility>

#include "flag_names.hpp"
#include "hingewood/output_file.hpp"
#include "hingewood/printable.hpp"

namespace hingewood::cli {
namespace {

std::atomic<bool> interrupted = false;
std::atomic<int> last_signal = SIGINT;

void write_error(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

void hold_standard_streams() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(number, F_GETFD) < 0)
      open("/dev/null", number == STDOUT_FILENO ? O_RDONLY : O_WRONLY);
  }
}

void catch_interrupts() {
  struct sigaction action = {};
  action.sa_handler = [](int number) {
    last_signal = number;
    interrupted = true;
  };
  sigaction(SIGINT, &action, nullptr);
  for (const int number : {SIGTERM, SIGHUP}) {
    struct sigaction before = {};
    sigaction(number, nullptr, &before);
    if (before.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);  // As under nohup.
  }
  // Past a file size limit or into a closed pipe the write then fails, and no temporary file stays.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
}

int interrupt_code() { return 128 + last_signal; }

void complain(std::string_view message) {
  write_error("hingewood: " + printable(spell_as_flags(message)) + "\n");
}

Console::Console(int threads, bool quiet, const Limits& limits)
    : threads_(threads), limits_(limits), draws_(!quiet && isatty(STDERR_FILENO) == 1) {}

Context Console::context(std::string_view label) {
  Context result = {
      .threads = threads_,
      .on_warning = [this](std::string_view message, WarningKind kind) { warn(message, kind); },
      .cancel = &interrupted,
      .limits = limits_};
  if (draws_ && !label.empty()) {
    result.on_progress = [this, name = std::string(label), start = Clock::now()](double fraction) {
      draw_bar(name, fraction, start);
    };
    status_.clear();
    result.on_status = [this](std::string_view status) { status_ = fmt::format("  {}", status); };
  }
  return result;
}

void Console::warn(std::string_view message, WarningKind kind) {
  if (kind == WarningKind::advice && std::exchange(has_advised_, true)) return;
  erase_bar();
  complain(fmt::format("warning: {}", message));
}

void Console::print(std::string_view text, const char* path) {
  erase_bar();
  OutputFile out(path, context());
  out.write(text);
  out.commit();
}

void Console::erase_bar() {
  if (bar_shown_) write_error("\r\033[K");
  bar_shown_ = false;
}

void Console::draw_bar(std::string_view label, double fraction, Clock::time_point start) {
  constexpr std::size_t width = 30;
  const Clock::time_point now = Clock::now();
  if (now - last_drawn_ < std::chrono::milliseconds(100)) return;
  last_drawn_ = now;
  bar_shown_ = true;
  fraction = std::clamp(fraction, 0.0, 1.0);
  const std::string done(static_cast<std::size_t>(fraction * width), '#');
  write_error(fmt::format("\r{} [{:<{}}] {:3.0f}%  {:.0f} s{}\033[K", label, done, width,
                          100 * fraction, std::chrono::duration<double>(now - start).count(),
                          status_));
}

}  // namespace hingewood::cli
