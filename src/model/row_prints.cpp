#include "model/row_prints.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_set>

#include "core/random.hpp"

namespace hingewood {
namespace {

/// The same for a dense and a sparse row, and for a double and the float nearest to it.
std::uint64_t print_of(const InputRows& input, std::size_t row) {
  std::uint64_t sum = 0;
  input.visit([&](const auto& view) {
    view.for_each_stored(row, [&](std::size_t column, double value) {
      if (value == 0) return;
      const std::uint32_t bits =
          std::isnan(value)
              ? ~0U
              : std::bit_cast<std::uint32_t>(static_cast<float>(std::clamp(value, -3e38, 3e38)));
      sum += Random((column << 32U) | bits).next();
    });
  });
  return sum;
}

}  // namespace

std::vector<std::uint64_t> sample_prints(const InputRows& input, std::span<const double> weights) {
  const std::size_t rows = input.rows();
  const std::size_t count = std::min<std::size_t>(rows, most_prints);
  std::vector<std::uint64_t> prints;
  for (std::size_t part = 0; part < count; ++part) {
    const std::size_t end = (part + 1) * rows / count;
    std::size_t row = part * rows / count;
    while (row < end && !weights.empty() && weights[row] == 0) ++row;
    if (row < end) prints.push_back(print_of(input, row));
  }
  return prints;
}

std::size_t count_prints(std::span<const std::uint64_t> prints, const InputRows& input,
                         const Context& context) {
  std::unordered_multiset<std::uint64_t> absent(prints.begin(), prints.end());
  for (std::size_t row = 0; row < input.rows() && !absent.empty(); ++row) {
    context.throw_if_cancelled();
    absent.erase(print_of(input, row));
  }
  return prints.size() - absent.size();
}

}  // namespace hingewood
