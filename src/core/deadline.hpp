#pragma once

#include <chrono>
#include <limits>

namespace hingewood::inline core {

class Stopwatch {
 public:
  /// Since it was made.
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

class Deadline {
 public:
  /// From now. Infinity means none.
  explicit Deadline(double seconds = std::numeric_limits<double>::infinity()) : seconds_(seconds) {}

  [[nodiscard]] double seconds_left() const { return seconds_ - watch_.seconds(); }
  [[nodiscard]] bool has_passed() const { return seconds_left() <= 0; }

 private:
  Stopwatch watch_;
  double seconds_;
};

}  // namespace hingewood::inline core
