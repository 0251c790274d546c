#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "core/buffer.hpp"
#include "simd/node_gini.hpp"
#include "tree/criteria/class_measures.hpp"

namespace hingewood::tree {

/// Narrows a column down to the few cuts that may be best by Gini impurity, on whole vectors.
class GiniScreen {
 public:
  /// Codes from `low` to `high` that may hold the best cut, and the classes' weights to their left.
  struct Candidate {
    Code low;
    Code high;
    const std::int32_t* left;
  };

  /// Returns false if it does not suit the node. A cut counts if it leaves at most `ceiling`.
  bool run(const ClassMembers<std::int32_t>& node, const NodeCodes& column, double ceiling) {
    const std::size_t count = column.codes.size();
    const std::size_t classes = node.totals.size();
    const std::size_t span = column.high - column.low;
    const std::size_t affordable =
        std::min(8 * count / (classes + 2), simd::GiniScreen::most_bins - 1);
    // A bin for each code if that is cheap, else for each rank in a small node, else coarse bins.
    const bool is_narrow = span <= std::max<std::size_t>(affordable, 15);
    const bool ranks = !is_narrow && count <= most_ranked;
    if (node.total > simd::GiniScreen::most_weight || (!is_narrow && !ranks && affordable < 16))
      return false;

    screen_.members = node.members.data();
    screen_.count = count;
    screen_.totals = node.totals.data();
    screen_.classes = classes;
    screen_.ceiling = ceiling;
    if (ranks) {
      kernels_.rank(column.codes.data(), count, ranks_.data());
      screen_.codes = ranks_.data();
      screen_.low = screen_.shift = 0;
      screen_.bins = count;
    } else {
      screen_.codes = column.codes.data();
      screen_.low = column.low;
      screen_.shift =
          is_narrow ? 0 : static_cast<unsigned>(std::bit_width(span / (affordable / 2)));
      screen_.bins = (span >> screen_.shift) + 1;
    }
    table_.reset(simd::GiniScreen::table_size(screen_.bins, classes));
    lefts_.reset(table_.size());
    screen_.table = table_.data();
    screen_.lefts = lefts_.data();
    screen_.promising = promising_.data();
    found_ = screener_(screen_);
    if (ranks && found_ > 0) {
      std::array<Code, most_ranked> by_rank;
      for (std::size_t member = 0; member < count; ++member)
        by_rank[ranks_[member]] = column.codes[member];
      for (std::size_t index = 0; index < found_; ++index)
        promising_[index] = by_rank[promising_[index]];
    }
    return true;
  }

  /// The candidates of the last run, which rise.
  [[nodiscard]] std::size_t size() const { return found_; }
  Candidate operator[](std::size_t index) const {
    const Code low = screen_.low + (promising_[index] << screen_.shift);
    return {low, low + ((Code{1} << screen_.shift) - 1), &lefts_[index * screen_.classes]};
  }

  /// The members in the candidates, of which there are some. They last until the next call.
  std::span<const CodedMember> members(const NodeCodes& column) {
    selected_.reset(column.codes.size() + simd::node_padding);
    const simd::CodeRange range = {(*this)[0].low, std::min((*this)[found_ - 1].high, column.high)};
    const std::size_t count =
        kernels_.select(column.codes.data(), column.codes.size(), range, selected_.data());
    std::array<std::uint8_t, simd::GiniScreen::most_bins> is_promising;
    std::fill_n(is_promising.begin(), screen_.bins, 0);
    for (std::size_t index = 0; index < found_; ++index) is_promising[promising_[index]] = 1;
    members_.reset(column.codes.size());
    CodedMember* next = members_.data();
    const unsigned shift = screen_.shift;
    const Code low = column.low;
    for (const std::uint32_t member : std::span(selected_.data(), count)) {
      const Code code = column.codes[member];
      *next = {member, code};
      next += is_promising[(code - low) >> shift];
    }
    return {members_.data(), next};
  }

  /// Whether each candidate is one code, which then counts to the left.
  [[nodiscard]] bool is_exact() const { return screen_.shift == 0; }

 private:
  static constexpr std::size_t most_ranked = 64;

  simd::NodeKernels kernels_ = simd::node_kernels();
  simd::GiniScreener screener_ = simd::gini_screener();
  simd::GiniScreen screen_ = {};
  std::size_t found_ = 0;
  Buffer<std::int32_t> table_;
  Buffer<std::int32_t> lefts_;
  Buffer<std::uint32_t> selected_;
  Buffer<CodedMember> members_;
  std::array<Code, most_ranked + simd::node_padding> ranks_ = {};
  std::array<Code, simd::GiniScreen::most_bins> promising_ = {};
};

}  // namespace hingewood::tree
