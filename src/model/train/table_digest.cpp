#include "model/train/table_digest.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <vector>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "data/finite.hpp"

namespace hingewood::model {
namespace {

/// Zero has no bits, so that a sparse row equals a dense one.
std::uint32_t bits_of(std::floating_point auto value) {
  constexpr auto most = static_cast<decltype(value)>(3e38);
  const float rounded = static_cast<float>(std::clamp(value, -most, most)) + 0.0F;
  return std::isnan(value) ? ~0U : std::bit_cast<std::uint32_t>(rounded);
}

}  // namespace

std::uint64_t table_digest(const data::InputRows& input, const Context& context) {
  std::vector<std::uint64_t> factors(input.schema().width);
  for (std::size_t column = 0; column < factors.size(); ++column)
    factors[column] = Random(column).next() | 1U;
  std::atomic<std::uint64_t> digest = 0;
  input.visit([&](const auto& view) {
    parallel_blocks(input.rows(), data::rows_per_block(std::min<std::size_t>(factors.size(), 8192)),
                    [&](std::size_t begin, std::size_t end) {
                      context.throw_if_cancelled();
                      std::uint64_t sum = 0;
                      for (std::size_t row = begin; row < end; ++row) {
                        std::uint64_t seed = 0;
                        view.for_each_stored(row, [&](std::size_t column, auto value) {
                          seed += bits_of(value + 0.0F) * factors[column];
                        });
                        sum += Random(seed).next();
                      }
                      digest += sum;
                    });
  });
  return digest;
}

}  // namespace hingewood::model
