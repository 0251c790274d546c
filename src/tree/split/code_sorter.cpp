#include "tree/split/code_sorter.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace hingewood::tree {
namespace {

constexpr std::size_t most_ranked = 128;
constexpr unsigned place_bits = 8;
constexpr unsigned widest_digit = 11;

}  // namespace

CodeSorter::CodeSorter(std::size_t capacity)
    : sorted_(capacity + simd::node_padding),
      spare_(sorted_.size()),
      starts_(std::size_t{1} << widest_digit) {
  keys_.assign((std::size_t{1} << place_bits) + simd::node_padding, 0);
  ranks_.reset(keys_.size());
}

template <class At>
void CodeSorter::count_into(std::size_t count, Code low, unsigned shift, unsigned bits, At at,
                            CodedMember* out) {
  const Code mask = (Code{1} << bits) - 1;
  std::uint32_t* starts = starts_.data();
  std::fill_n(starts, mask + 1, 0);
  for (std::size_t place = 0; place < count; ++place)
    ++starts[((at(place).code - low) >> shift) & mask];
  std::exclusive_scan(starts, starts + mask + 1, starts, std::uint32_t{0});
  for (std::size_t place = 0; place < count; ++place) {
    const CodedMember each = at(place);
    out[starts[((each.code - low) >> shift) & mask]++] = each;
  }
}

template <class At>
std::span<const CodedMember> CodeSorter::sort(std::size_t count, Code low, Code high, At at) {
  const auto bits = static_cast<unsigned>(std::bit_width(high - low));
  if (count <= most_ranked && bits + place_bits < 32) {
    std::uint32_t* keys = keys_.data();
    for (std::uint32_t place = 0; place < count; ++place) {
      keys[place] = ((at(place).code - low) << place_bits) | place;
    }
    kernels_.rank(keys, count, ranks_.data());
    CodedMember* out = sorted_.data();
    const std::uint32_t* ranks = ranks_.data();
    for (std::size_t place = 0; place < count; ++place) out[ranks[place]] = at(place);
    return {out, count};
  }
  // A digit has about as many values as there are members.
  const unsigned widest =
      std::clamp(static_cast<unsigned>(std::bit_width(count)) + 1, 4U, widest_digit);
  const unsigned passes = std::max((bits + widest - 1) / widest, 1U);
  const unsigned digit = (bits + passes - 1) / passes;
  count_into(count, low, 0, digit, at, sorted_.data());
  for (unsigned pass = 1; pass < passes; ++pass) {
    std::swap(sorted_, spare_);
    count_into(
        count, low, pass * digit, digit,
        [from = spare_.data()](std::size_t place) { return from[place]; }, sorted_.data());
  }
  return {sorted_.data(), count};
}

std::span<const CodedMember> CodeSorter::sort(std::span<const CodedMember> members, Code low,
                                              Code high) {
  return sort(members.size(), low, high, [members](std::size_t place) { return members[place]; });
}

std::span<const CodedMember> CodeSorter::sort(std::span<const Code> codes, Code low, Code high) {
  return sort(codes.size(), low, high, [codes](std::size_t place) {
    return CodedMember{static_cast<std::uint32_t>(place), codes[place]};
  });
}

}  // namespace hingewood::tree
