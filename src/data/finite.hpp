#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "data/rows_per_block.hpp"
#include "hingewood/context.hpp"
#include "simd/vectorised.hpp"

namespace hingewood::data {

/// Whether the rows from `begin` up to `end` hold neither NaN nor infinity.
template <class View>
bool rows_are_finite(const View& view, std::size_t begin, std::size_t end) {
  using Value = typename View::Value;
  if constexpr (std::is_integral_v<Value>) {
    return true;
  } else {
    // Adding one to an exponent of all ones carries into the sign. Unlike isfinite, it vectorises.
    using Bits = std::conditional_t<sizeof(Value) == 4, std::uint32_t, std::uint64_t>;
    constexpr auto exponent = std::bit_cast<Bits>(std::numeric_limits<Value>::infinity());
    constexpr auto one = std::bit_cast<Bits>(std::numeric_limits<Value>::min());
    Bits carries = 0;
    for (std::size_t row = begin; row < end; ++row) {
      view.for_each_stored(row, [&](std::size_t /*column*/, Value value) {
        carries |= (std::bit_cast<Bits>(value) & exponent) + one;
      });
    }
    return carries < exponent + one;
  }
}

template <class View>
bool all_finite(const View& view, const Context& context) {
  std::atomic<bool> finite = true;
  parallel_blocks(view.rows, rows_per_block(view), [&](std::size_t begin, std::size_t end) {
    context.throw_if_cancelled();
    if (!simd::vectorised([&] { return rows_are_finite(view, begin, end); })) finite = false;
  });
  return finite;
}

}  // namespace hingewood::data
