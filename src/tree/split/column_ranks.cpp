#include "tree/split/column_ranks.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>

#include "core/buffer.hpp"

namespace hingewood::tree {
namespace {

template <class Value>
using Bits = std::conditional_t<sizeof(Value) == 4, std::uint32_t, std::uint64_t>;

template <class Value>
Value plain(Value cell) {
  return std::isnan(cell) ? std::numeric_limits<Value>::infinity() : cell + Value{0};  // No -0.
}

template <class Value>
struct Keyed {
  Bits<Value> key;  ///< In the order of the values.
  std::uint32_t cell;
};

template <unsigned digit_bits, class Value>
void radix_sort(Buffer<Keyed<Value>>& items) {
  constexpr Bits<Value> mask = (1U << digit_bits) - 1;
  const std::size_t count = items.size();
  Buffer<Keyed<Value>> spare(count);
  for (unsigned shift = 0; shift < 8 * sizeof(Value); shift += digit_bits) {
    std::array<std::uint32_t, mask + 1> starts = {};
    const Keyed<Value>* from = items.data();
    for (std::size_t item = 0; item < count; ++item) ++starts[(from[item].key >> shift) & mask];
    if (starts[(from->key >> shift) & mask] == count) continue;
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    Keyed<Value>* to = spare.data();
    for (std::size_t item = 0; item < count; ++item)
      to[starts[(from[item].key >> shift) & mask]++] = from[item];
    std::swap(items, spare);
  }
}

template <class Value>
std::vector<double> rank_by_sorting(std::span<const Value> cells, std::span<Code> ranks) {
  constexpr unsigned sign_place = (8 * sizeof(Value)) - 1;
  Buffer<Keyed<Value>> items(cells.size());
  for (std::uint32_t cell = 0; cell < cells.size(); ++cell) {
    const auto bits = std::bit_cast<Bits<Value>>(plain(cells[cell]));
    items[cell] = {bits ^ (-(bits >> sign_place) | (Bits<Value>{1} << sign_place)), cell};
  }
  const std::size_t count = items.size();
  if (count < 12 * sizeof(Value)) {
    std::ranges::sort(items.data(), items.data() + count, {}, &Keyed<Value>::key);
  } else if (count < 2048) {
    radix_sort<8>(items);
  } else {
    radix_sort<11>(items);
  }
  std::size_t distinct = 0;
  for (std::size_t item = 0; item < count; ++item) {
    distinct += item == 0 || items[item].key != items[item - 1].key ? 1 : 0;
    ranks[items[item].cell] = static_cast<Code>(distinct - 1);
  }
  std::vector<double> values(distinct);
  for (std::size_t cell = 0; cell < count; ++cell) values[ranks[cell]] = plain(cells[cell]);
  return values;
}

/// Numbers the distinct cells as they come, from 1 up, and lists them. Gives up if they are many.
template <class Value>
bool number_distinct(std::span<const Value> cells, std::span<Code> numbers,
                     std::vector<Value>& distinct) {
  constexpr unsigned slot_bits = 13;
  constexpr std::size_t most = 2048;
  std::array<std::uint16_t, 1U << slot_bits> slots = {};
  std::array<Bits<Value>, most + 1> known;
  known[0] = 0;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const auto bits = std::bit_cast<Bits<Value>>(cells[cell]);
    const std::uint64_t wide = bits;
    std::size_t slot = ((wide ^ (wide >> 29U)) * 0x9E3779B97F4A7C15U) >> (64 - slot_bits);
    while (known[slots[slot]] != bits || slots[slot] == 0) {
      if (slots[slot] != 0) {
        slot = (slot + 1) % slots.size();
        continue;
      }
      if (distinct.size() == most) return false;
      distinct.push_back(cells[cell]);
      known[distinct.size()] = bits;
      slots[slot] = static_cast<std::uint16_t>(distinct.size());
    }
    numbers[cell] = slots[slot];
  }
  return true;
}

}  // namespace

template <class Value>
std::vector<double> rank_cells(std::span<const Value> cells, std::span<Code> ranks) {
  std::vector<Value> distinct;
  if (cells.size() < 1024 || !number_distinct(cells, ranks, distinct))
    return rank_by_sorting(cells, ranks);
  std::vector<Code> by_number(distinct.size() + 1);
  auto values = rank_by_sorting<Value>(distinct, std::span(by_number).subspan(1));
  for (Code& rank : ranks) rank = by_number[rank];
  return values;
}

template std::vector<double> rank_cells(std::span<const float>, std::span<Code>);
template std::vector<double> rank_cells(std::span<const double>, std::span<Code>);

}  // namespace hingewood::tree
