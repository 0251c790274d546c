#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <variant>

#include "hingewood/matrix.hpp"

/// Integers that order as floats do. Neighbouring floats have neighbouring keys, and no key is 0.
namespace hingewood::simd {

using Key = std::uint32_t;

constexpr Key zero_key = Key{1} << 31;
constexpr Key missing_key = ~Key{0};

/// What keys have met that a plain comparison cannot decide.
struct KeyFlags {
  bool missing = false;
  bool rounded = false;
};

inline Key key_of(float number) {
  const auto bits = std::bit_cast<Key>(number);
  return bits < zero_key ? zero_key + bits : zero_key - (bits - zero_key);
}

/// The key of the greatest float that is at most `number`.
inline Key key_below(double number) {
  const auto nearest = static_cast<float>(number);
  return key_of(nearest) - (nearest > number ? 1 : 0);
}

/// The key of the least float that is at least `number`, or `missing_key` for NaN.
inline Key key_above(double number, KeyFlags& flags) {
  if (std::isnan(number)) {
    flags.missing = true;
    return missing_key;
  }
  const auto nearest = static_cast<float>(number);
  flags.rounded |= nearest != number;
  return key_of(nearest) + (nearest < number ? 1 : 0);
}

using AnyDenseView = std::variant<DenseView<float>, DenseView<double>, DenseView<std::uint8_t>>;

/// Writes `key_above` of every cell, with `stride` keys from one row to the next.
/// The view's column stride is 1.
KeyFlags keys_above(const AnyDenseView& view, Key* keys, std::size_t stride);

}  // namespace hingewood::simd
