#pragma once

#include <cstddef>
#include <cstdint>

namespace hingewood::inline core {

/// A stream of random numbers that is the same on every platform (SplitMix64).
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// An independent stream for one of many tasks, such as a tree.
  [[nodiscard]] Random branch(std::uint64_t task) const {
    return Random(Random(Random(state_).next() + task).next());
  }

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
  }

  /// From 0 up to, but not including, `count`.
  std::size_t below(std::size_t count) {
    return static_cast<std::size_t>((static_cast<__uint128_t>(next()) * count) >> 64U);
  }

  /// In [0, 1).
  double fraction() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

 private:
  std::uint64_t state_;
};

}  // namespace hingewood::inline core
