#include "tree/optimal/sorted_rows.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "core/parallel.hpp"
#include "simd/leads.hpp"
#include "simd/vectorised.hpp"
#include "tree/split/node_reader.hpp"

namespace hingewood::tree {
namespace {

/// A split starts from the nearest stored prefix, and moves the rows between one by one.
constexpr double most_prefixes(std::size_t depth) { return depth > 2 ? 32 : depth == 2 ? 8 : 1; }
constexpr double most_prefix_bytes = 0x1p28;

constexpr Word bit_at(std::size_t place) { return Word{1} << (place % word_bits); }

/// The place of the set bit that is number `count` from `place` on. There are so many.
std::size_t next_place(std::span<const Word> bits, std::size_t place, std::size_t count = 1) {
  std::size_t word = place / word_bits;
  for (Word rest = bits[word] & ~(bit_at(place) - 1);; rest = bits[++word]) {
    for (; rest != 0; rest &= rest - 1) {
      if (--count == 0)
        return (word * word_bits) + static_cast<std::size_t>(std::countr_zero(rest));
    }
  }
}

/// The same backwards, from just before `place`.
std::size_t previous_place(std::span<const Word> bits, std::size_t place, std::size_t count = 1) {
  std::size_t word = (place - 1) / word_bits;
  for (Word rest = bits[word] & ((2 * bit_at(place - 1)) - 1);; rest = bits[--word]) {
    for (; rest != 0; rest ^= std::bit_floor(rest)) {
      if (--count == 0)
        return (word * word_bits) + static_cast<std::size_t>(std::bit_width(rest)) - 1;
    }
  }
}

}  // namespace

double SortedRows::bytes_for(std::size_t orders, std::size_t rows) {
  return 20.0 * static_cast<double>(orders) *
         static_cast<double>(round_up(rows, word_bits * simd::lead_words));
}

SortedRows::SortedRows(const CodedColumns& columns, std::span<const Order> orders,
                       std::span<const Row> rows, std::size_t depth)
    : size_(rows.size()),
      words_(round_up(block_count(size_, word_bits), simd::lead_words)),
      sorted_(orders.size()),
      bits_of_row_(columns.rows() * orders.size()) {
  all_.assign(orders.size() * words_, 0);
  const auto bytes_per_prefix = static_cast<double>(orders.size() * all_.size() * sizeof(Word));
  const auto prefixes = static_cast<std::size_t>(
      std::clamp(most_prefix_bytes / bytes_per_prefix, 1.0, most_prefixes(depth)));
  parallel_for(orders.size(), [&](std::size_t order) {
    const std::vector<Code>& given = orders[order].ranks;
    NodeReader reader(columns);
    reader.enter(rows);
    Buffer<Code> room(size_ + simd::node_padding);
    const auto codes = reader.read(orders[order].column, room.data()).codes;
    std::vector<std::uint32_t> next(given.size() + 1);
    for (const Code code : codes) ++next[given[code] + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    Sorted& own = sorted_[order];
    std::ranges::unique_copy(next, std::back_inserter(own.starts));
    own.rows.resize(size_);
    for (std::size_t member = 0; member < size_; ++member)
      own.rows[next[given[codes[member]]]++] = rows[member];
    own.ranks.resize(size_);
    for (std::size_t rank = 1; rank + 1 < own.starts.size(); ++rank)
      own.ranks[own.starts[rank]] = 1;
    std::partial_sum(own.ranks.begin(), own.ranks.end(), own.ranks.begin());
    own.marks = own.starts;
    if (own.marks.size() > prefixes + 1) {
      own.marks.resize(prefixes);
      for (std::size_t mark = 0; mark < prefixes; ++mark)
        own.marks[mark] = own.starts[own.ranks[mark * size_ / prefixes]];
      own.marks.erase(std::ranges::unique(own.marks).begin(), own.marks.end());
      own.marks.push_back(own.starts.back());
    }
    std::fill_n(&all_[order * words_], size_ / word_bits, ~Word{0});
    if (size_ % word_bits != 0) all_[(order * words_) + (size_ / word_bits)] = bit_at(size_) - 1;
  });
  for (std::size_t order = 0; order < orders.size(); ++order) {
    auto bit = static_cast<std::uint32_t>(order * words_ * word_bits);
    for (const Row row : sorted_[order].rows) bits_of_row_[(row * orders.size()) + order] = bit++;
  }
}

std::size_t SortedRows::count(const RowSet& set) const {
  return simd::vectorised([&] {
    std::size_t sum = 0;
    for (const Word word : bits(set, 0)) sum += static_cast<std::size_t>(std::popcount(word));
    return sum;
  });
}

CutRange SortedRows::cuts_of(const RowSet& set, std::size_t order, std::size_t min_rows) const {
  const auto own = bits(set, order);
  return {ranks(order)[next_place(own, 0, min_rows)] + 1,
          ranks(order)[previous_place(own, size_, min_rows)]};
}

CutRange SortedRows::equal_cuts(const RowSet& set, Cut cut) const {
  const auto own = bits(set, cut.order);
  const Sorted& sorted = sorted_[cut.order];
  const std::size_t place = sorted.starts[cut.rank];
  return {sorted.ranks[previous_place(own, place)] + 1, sorted.ranks[next_place(own, place)]};
}

Code SortedRows::middle(std::size_t order, CutRange range) const {
  const Sorted& sorted = sorted_[order];
  return sorted.ranks[std::midpoint(sorted.starts[range.first], sorted.starts[range.last])];
}

void SortedRows::for_each_bit(std::size_t order, std::size_t begin, std::size_t end,
                              const RowSet& among, const auto& visit) const {
  const std::size_t count = orders();
  const auto own = bits(among, order);
  for (std::size_t word = begin / word_bits; word * word_bits < end; ++word) {
    Word rest = own[word];
    if (word == begin / word_bits) rest &= ~(bit_at(begin) - 1);
    if (word == end / word_bits) rest &= bit_at(end) - 1;
    for (; rest != 0; rest &= rest - 1) {
      const Row row = rows(order)[(word * word_bits) + std::countr_zero(rest)];
      for (const std::size_t bit : std::span(&bits_of_row_[row * count], count)) visit(bit);
    }
  }
}

void SortedRows::split(const RowSet& set, Cut cut, RowSet& left, RowSet& right) const {
  const Sorted& sorted = sorted_[cut.order];
  const std::size_t length = set.size();
  const std::vector<std::uint32_t>& marks = sorted.marks;
  const std::size_t stored = marks.size() - 2;
  std::call_once(sorted.has_prefixes, [&] {
    sorted.prefixes.reset(stored * length);
    std::vector<Word> prefix(length);
    for (std::size_t index = 0; index < stored; ++index) {
      simd::vectorised([&, set = prefix.data()] {
        for_each_bit(cut.order, marks[index], marks[index + 1], all_,
                     [set](std::size_t bit) { set[bit / word_bits] |= bit_at(bit); });
      });
      std::ranges::copy(prefix, &sorted.prefixes[index * length]);
    }
  });
  const std::size_t place = sorted.starts[cut.rank];
  auto nearest = static_cast<std::size_t>(std::ranges::lower_bound(marks, place) - marks.begin());
  if (place - marks[nearest - 1] < marks[nearest] - place) --nearest;
  const std::size_t from = marks[nearest];
  left.reset(length);
  right.reset(length);
  simd::vectorised([&] {
    const Word* own = set.data();
    Word* low = left.data();
    Word* high = right.data();
    // With no rows before the mark, the children have to come out the other way round.
    if (nearest == 0) std::swap(low, high);
    const Word* prefix =
        nearest == 0 || nearest > stored ? own : &sorted.prefixes[(nearest - 1) * length];
    for (std::size_t word = 0; word < length; ++word) {
      low[word] = own[word] & prefix[word];
      high[word] = own[word] & ~prefix[word];
    }
    for_each_bit(cut.order, std::min(from, place), std::max(from, place), set,
                 [&](std::size_t bit) {
                   low[bit / word_bits] ^= bit_at(bit);
                   high[bit / word_bits] ^= bit_at(bit);
                 });
  });
}

}  // namespace hingewood::tree
