#pragma once

#include <chrono>
#include <limits>

namespace hingewood {

class Deadline {
 public:
  /// From now. Infinity means none.
  explicit Deadline(double seconds = std::numeric_limits<double>::infinity()) : seconds_(seconds) {}

  [[nodiscard]] double seconds_left() const {
    return seconds_ - std::chrono::duration<double>(Clock::now() - start_).count();
  }
  [[nodiscard]] bool has_passed() const { return seconds_left() <= 0; }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
  double seconds_;
};

}  // namespace hingewood
