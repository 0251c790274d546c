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

/// The bits of a key that one round of sorting looks at.
template <class Value>
struct Prefix {
  Bits<Value> low;
  int dropped;

  std::uint64_t operator()(const Keyed<Value>& item) const { return (item.key - low) >> dropped; }
};

/// The highest `bits` in which the keys differ.
template <class Value>
Prefix<Value> prefix_of(std::span<Keyed<Value>> items, int bits) {
  Bits<Value> low = items.front().key;
  Bits<Value> high = low;
  for (const auto& item : items) {
    low = std::min(low, item.key);
    high = std::max(high, item.key);
  }
  return {low, std::max(static_cast<int>(std::bit_width(high - low)) - bits, 0)};
}

constexpr int place_bits = 8;

template <class Value>
Prefix<Value> rank_sort(std::span<Keyed<Value>> items, Keyed<Value>* spare) {
  const Prefix<Value> prefix = prefix_of(items, 31 - place_bits);
  std::array<std::uint32_t, (1U << place_bits) + simd::node_padding> keys;
  decltype(keys) ranks;
  for (std::size_t place = 0; place < items.size(); ++place)
    keys[place] = static_cast<std::uint32_t>((prefix(items[place]) << place_bits) | place);
  simd::node_kernels().rank(keys.data(), items.size(), ranks.data());
  std::ranges::copy(items, spare);
  for (std::size_t place = 0; place < items.size(); ++place) items[ranks[place]] = spare[place];
  return prefix;
}

template <int Passes, class Value>
Prefix<Value> radix_sort(std::span<Keyed<Value>> items, Keyed<Value>* spare) {
  constexpr int widest = 11;
  // A double spends three more bits on its exponent.
  const int digit = std::min(
      static_cast<int>(std::bit_width(items.size())) + (sizeof(Value) == 8 ? 2 : 0), widest);
  const std::size_t mask = (std::size_t{1} << digit) - 1;
  const Prefix<Value> prefix = prefix_of(items, Passes * digit);
  std::array<std::array<std::uint32_t, 1U << widest>, Passes> starts;
  for (auto& own : starts) std::fill_n(own.begin(), mask + 1, 0);
  for (const auto& item : items) {
    auto bits = prefix(item);
    for (auto& own : starts) ++own[std::exchange(bits, bits >> digit) & mask];
  }
  Keyed<Value>* from = items.data();
  Keyed<Value>* to = spare;
  for (int pass = 0; pass < Passes; ++pass, std::swap(from, to)) {
    std::uint32_t* next = starts[pass].data();
    std::exclusive_scan(next, next + mask + 1, next, 0U);
    const Prefix<Value> own = {prefix.low, prefix.dropped + (pass * digit)};
    for (const auto item : std::span(from, items.size())) to[next[own(item) & mask]++] = item;
  }
  if (from == spare) std::copy_n(spare, items.size(), items.data());
  return prefix;
}

/// Sorts by a prefix of the keys, and then in the same way any run that this leaves out of order.
template <class Value>
void sort_keys(std::span<Keyed<Value>> items, Keyed<Value>* spare) {
  const std::size_t count = items.size();
  if (count <= 8) {
    std::ranges::sort(items, {}, &Keyed<Value>::key);
    return;
  }
  const std::size_t most_in_two_passes = sizeof(Value) == 8 ? 8192 : 65536;
  const Prefix<Value> prefix = count <= 1U << place_bits    ? rank_sort(items, spare)
                               : count < most_in_two_passes ? radix_sort<2>(items, spare)
                                                            : radix_sort<3>(items, spare);
  for (std::size_t place = 1; place < count; ++place) {
    if (items[place - 1].key <= items[place].key) continue;
    const auto run = prefix(items[place]);
    std::size_t first = place - 1;
    while (first > 0 && prefix(items[first - 1]) == run) --first;
    while (place < count && prefix(items[place]) == run) ++place;
    sort_keys(items.subspan(first, place - first), spare);
  }
}

template <class Value>
std::vector<double> rank_by_sorting(std::span<const Value> cells, std::span<Code> ranks) {
  constexpr unsigned sign_place = (8 * sizeof(Value)) - 1;
  Buffer<Keyed<Value>> items(2 * cells.size());
  for (std::uint32_t cell = 0; cell < cells.size(); ++cell) {
    const auto bits = std::bit_cast<Bits<Value>>(plain(cells[cell]));
    items[cell] = {bits ^ (-(bits >> sign_place) | (Bits<Value>{1} << sign_place)), cell};
  }
  const std::size_t count = cells.size();
  sort_keys<Value>({items.data(), count}, items.data() + count);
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
      // So few repeats so far mean many more values to come.
      if (distinct.size() == most || (distinct.size() == 256 && cell < 260)) return false;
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
