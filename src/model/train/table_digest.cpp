#include "model/train/table_digest.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <limits>
#include <vector>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "data/rows_per_block.hpp"
#include "simd/vectorised.hpp"

namespace hingewood::model {
namespace {

/// Zero has no bits, so that a sparse row equals a dense one.
std::uint32_t bits_of(float value) {
  constexpr auto most = std::bit_cast<std::int32_t>(3e38F);
  constexpr auto infinity = std::bit_cast<std::int32_t>(std::numeric_limits<float>::infinity());
  const auto bits = std::bit_cast<std::int32_t>(value);
  const std::int32_t size = bits & 0x7FFFFFFF;
  const std::int32_t bounded = size == 0 ? 0 : (bits ^ size) | std::min(size, most);
  return static_cast<std::uint32_t>(size > infinity ? -1 : bounded);
}

/// An odd 64-bit number for each column.
struct Factors {
  explicit Factors(std::size_t columns) : low(columns), high(columns) {
    for (std::size_t column = 0; column < columns; ++column) {
      const std::uint64_t factor = Random(column).next() | 1U;
      low[column] = static_cast<std::uint32_t>(factor);
      high[column] = static_cast<std::uint32_t>(factor >> 32U);
    }
  }

  std::vector<std::uint32_t> low;
  std::vector<std::uint32_t> high;
};

template <class View>
std::uint64_t digest_of_rows(const View& view, std::size_t begin, std::size_t end,
                             const Factors& factors) {
  std::uint64_t sum = 0;
  for (std::size_t row = begin; row < end; ++row) {
    // The 64-bit products in two halves, which vectors can multiply.
    std::uint64_t low = 0;
    std::uint32_t high = 0;
    view.for_each_stored(row, [&](std::size_t column, auto value) {
      const std::uint32_t bits = bits_of(static_cast<float>(value));
      low += std::uint64_t{bits} * factors.low[column];
      high += bits * factors.high[column];
    });
    sum += Random(low + (std::uint64_t{high} << 32U)).next();
  }
  return sum;
}

}  // namespace

std::uint64_t table_digest(const data::InputRows& input, const Context& context) {
  const Factors factors(input.schema().width);
  std::atomic<std::uint64_t> digest = 0;
  input.visit([&](const auto& view) {
    const std::size_t block = data::rows_per_block(view);
    parallel_blocks(input.rows(), block, [&](std::size_t begin, std::size_t end) {
      context.throw_if_cancelled();
      digest += simd::vectorised([&] { return digest_of_rows(view, begin, end, factors); });
    });
  });
  for (const auto& [column, words] : input.texts()) {
    for (std::size_t row = 0; row < input.rows(); ++row) {
      std::uint64_t own = column;
      for (const auto [word, share] : words.cells(row)) own = Random(own + word).next();
      digest += own;
    }
  }
  return digest;
}

}  // namespace hingewood::model
