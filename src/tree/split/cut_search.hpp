#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "tree/criteria/gini_screen.hpp"
#include "tree/criteria/scorer.hpp"

namespace hingewood::tree {

/// The exact search for a node's best cut in one column.
///
/// A `Measure` is a criterion's view of the node. It has `size()`, `weight()`, and a `cursor()`
/// with all members on its right. A cursor can `move(member)` to its left, and tells its
/// `left_weight()`, `left_value()`, `right_value()`, `gain()`, and whether it `may_beat` one.
///
/// If `Measure::additive`, members add up in bins of `bin_width()` cells by `add(bin, member)`.
/// A cursor can then `move_bin(bin)`, and gives a `bound(bin)` on the gain of any cut within it.
/// If `Measure::is_screened`, its `node()` suits a `GiniScreen`.
template <class Measure>
class CutSearch {
 public:
  using Cell = typename Measure::Cell;

  CutSearch(Measure& measure, CodeSorter& sorter) : measure_(&measure), sorter_(&sorter) {}

  bool try_cuts(const NodeCodes& column, BestSplit& record) {
    const double to_beat = record.to_beat;
    if (!try_screened(column, record) && !try_in_bins(column, record)) {
      try_sorted_cuts(sorter_->sort(column.codes, column.low, column.high), record);
    }
    return record.to_beat != to_beat;
  }

  bool try_sorted_cuts(std::span<const CodedMember> sorted, BestSplit& record) {
    const double to_beat = record.to_beat;
    auto cursor = measure_->cursor();
    if (record.is_unconstrained()) {
      walk_unbranched(sorted, cursor, record);
    } else {
      walk(sorted, 0, cursor, sorted.back().code, record);
    }
    return record.to_beat != to_beat;
  }

  /// Tries the one split that has a bin's members on one side.
  void try_bin(const Cell* bin, std::size_t rows, BestSplit& record)
    requires Measure::additive
  {
    auto cursor = measure_->cursor();
    cursor.move_bin(bin);
    offer(cursor, rows, 0, record);
  }

  bool try_sparse_cuts(std::span<const CodedMember> listed, Code rest, BestSplit& record)
    requires Measure::additive
  {
    const double to_beat = record.to_beat;
    const auto [low, high] = std::ranges::minmax(listed, {}, &CodedMember::code);
    const auto sorted = sorter_->sort(listed, low.code, high.code);
    const std::size_t below =
        std::ranges::lower_bound(sorted, rest, {}, &CodedMember::code) - sorted.begin();
    const std::size_t unlisted = measure_->size() - listed.size();
    const Code top = unlisted > 0 ? std::max(high.code, rest) : high.code;
    auto cursor = measure_->cursor();
    walk(sorted.first(below), 0, cursor, top, record);
    if (unlisted > 0 && rest < top) {
      bins_.assign(measure_->bin_width(), 0);
      for (const CodedMember& each : listed) measure_->add(bins_.data(), each.member);
      measure_->complement(bins_.data());
      cursor.move_bin(bins_.data());
      offer(cursor, below + unlisted, rest, record);
    }
    walk(sorted.subspan(below), below + unlisted, cursor, top, record);
    return record.to_beat != to_beat;
  }

  /// Records the cursor's split if it is allowed and better.
  template <class Cursor>
  bool offer(const Cursor& cursor, std::size_t left_rows, Code cut, BestSplit& record) const {
    if (!cursor.may_beat(record.to_beat) || !allows(cursor, left_rows, record)) return false;
    const double gain = cursor.gain();
    if (!(gain > record.to_beat)) return false;
    record.improve(gain);
    record.cut = cut;
    if (record.direction != 0)
      record.middle_value = (cursor.left_value() + cursor.right_value()) / 2;
    return true;
  }

 private:
  template <class Cursor>
  [[nodiscard]] bool allows(const Cursor& cursor, std::size_t left_rows,
                            const BestSplit& record) const {
    const double lighter =
        std::min(cursor.left_weight(), measure_->weight() - cursor.left_weight());
    if (!(lighter > 0) || lighter < record.min_weight) return false;
    if (record.min_rows > 1 && std::min(left_rows, measure_->size() - left_rows) < record.min_rows)
      return false;
    if (record.direction == 0) return true;
    const double left = cursor.left_value();
    const double right = cursor.right_value();
    return (right - left) * record.direction >= 0 && std::min(left, right) >= record.lower_bound &&
           std::max(left, right) <= record.upper_bound;
  }

  /// Moves sorted members left, and offers the cut after each code below `top`.
  template <class Cursor>
  void walk(std::span<const CodedMember> sorted, std::size_t left_rows, Cursor& moving, Code top,
            BestSplit& record) const {
    Cursor cursor = moving;  // A copy can live in registers.
    double to_beat = record.to_beat;
    for (std::size_t place = 0; place < sorted.size() && sorted[place].code != top; ++place) {
      cursor.move(sorted[place].member);
      if (!cursor.may_beat(to_beat)) [[likely]]
        continue;
      if (place + 1 < sorted.size() && sorted[place + 1].code == sorted[place].code) continue;
      offer(cursor, left_rows + place + 1, sorted[place].code, record);
      to_beat = record.to_beat;
    }
    moving = cursor;
  }

  /// Fills `gains_` for the cut after each member but the last, and returns the highest.
  template <class Cursor>
  double score_every_cut(std::span<const CodedMember> sorted, Cursor cursor) {
    static constexpr std::array<double, 2> penalties = {-BestSplit::infinity, 0};
    const std::size_t count = sorted.size() - 1;
    if (gains_.size() < count + simd::node_padding) gains_.resize(2 * (count + simd::node_padding));
    double* gains = gains_.data();
    if constexpr (requires { measure_->gains_in_order(sorted, gains); }) {
      constexpr std::size_t fewest_for_vectors = 8;
      if (count >= fewest_for_vectors) return measure_->gains_in_order(sorted, gains);
    }
    const double weight = measure_->weight();
    double best = -BestSplit::infinity;
    for (std::size_t place = 0; place < count; ++place) {
      cursor.move(sorted[place].member);
      const auto is_cut = static_cast<unsigned>(sorted[place].code != sorted[place + 1].code) &
                          static_cast<unsigned>(cursor.left_weight() < weight);
      gains[place] = cursor.gain() + penalties[is_cut];
      best = std::max(best, gains[place]);
    }
    return best;
  }

  /// Scores every cut before it looks for the best, since "is it better?" is hard to predict.
  template <class Cursor>
  void walk_unbranched(std::span<const CodedMember> sorted, Cursor cursor, BestSplit& record) {
    const double best = score_every_cut(sorted, cursor);
    if (!(best > record.to_beat)) return;
    std::size_t place = 0;
    while (!(gains_[place] >= best - record.tie)) ++place;
    record.improve(best);
    record.cut = sorted[place].code;
  }

  /// False if the screen does not apply.
  bool try_screened(const NodeCodes& column, BestSplit& record) {
    if constexpr (requires { requires Measure::is_screened; }) {
      if (!record.is_unconstrained() ||
          !screen_.run(measure_->node(), column, measure_->cost() - record.to_beat))
        return false;
      if (screen_.size() == 0) return true;
      std::span<const CodedMember> sorted;
      if (!screen_.is_exact())
        sorted = sorter_->sort(screen_.members(column), screen_[0].low,
                               std::min(screen_[screen_.size() - 1].high, column.high));
      for (std::size_t index = 0; index < screen_.size(); ++index) {
        const GiniScreen::Candidate candidate = screen_[index];
        auto cursor = measure_->cursor();
        cursor.move_bin(candidate.left);
        if (screen_.is_exact()) {
          offer(cursor, 0, candidate.low, record);
          continue;
        }
        const auto end = std::ranges::find_if(
            sorted, [&](const CodedMember& each) { return each.code > candidate.high; });
        walk({sorted.begin(), end}, 0, cursor, column.high, record);
        sorted = {end, sorted.end()};
      }
      return true;
    }
    return false;
  }

  /// False if sorting is faster.
  bool try_in_bins(const NodeCodes& column, BestSplit& record) {
    if constexpr (Measure::additive) {
      const std::size_t affordable = 6 * column.codes.size() / (measure_->bin_width() + 6);
      const Code span = column.high - column.low;
      if (span <= affordable) {
        fill_bins(column, 0, record);
        try_each_bin(column, record);
        return true;
      }
      const std::size_t wanted = std::min<std::size_t>(affordable / 6, 256);
      if (wanted >= 12) {
        const auto shift = static_cast<unsigned>(std::bit_width(span / wanted));
        fill_bins(column, shift, record);
        try_promising_bins(column, shift, record);
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] const Cell* bin(std::size_t index) const {
    return bins_.data() + (index * measure_->bin_width());
  }

  /// The members in a bin, where that matters.
  [[nodiscard]] std::size_t rows_in(std::size_t index) const {
    return counts_.empty() ? 0 : counts_[index];
  }

  void fill_bins(const NodeCodes& column, unsigned shift, const BestSplit& record) {
    const std::size_t count = ((column.high - column.low) >> shift) + 1;
    bins_.assign(count * measure_->bin_width(), 0);
    measure_->add_all(bins_.data(), column.codes, column.low, shift);
    counts_.clear();
    if (record.min_rows == 1) return;
    counts_.resize(count);
    for (const Code code : column.codes) ++counts_[(code - column.low) >> shift];
  }

  void try_each_bin(const NodeCodes& column, BestSplit& record) const {
    auto cursor = measure_->cursor();
    std::size_t left_rows = 0;
    // An empty bin repeats the cut before it, which is no better than itself.
    for (Code index = 0; index < column.high - column.low; ++index) {
      cursor.move_bin(bin(index));
      left_rows += rows_in(index);
      offer(cursor, left_rows, column.low + index, record);
    }
  }

  /// Each bin holds many codes. The cuts between bins show what gain is within reach, and only the
  /// members of bins whose bound comes up to that are sorted.
  void try_promising_bins(const NodeCodes& column, unsigned shift, BestSplit& record) {
    const std::size_t count = ((column.high - column.low) >> shift) + 1;
    std::array<double, 257> bounds;
    BestSplit between = record;
    std::size_t best = count;
    auto cursor = measure_->cursor();
    for (std::size_t index = 0, left_rows = 0; index < count; ++index) {
      bounds[index] = cursor.bound(bin(index));
      cursor.move_bin(bin(index));
      left_rows += rows_in(index);
      if (index + 1 < count && offer(cursor, left_rows, 0, between)) best = index;
    }
    const double reach = between.to_beat - (4 * record.tie);
    std::array<std::uint8_t, 257> promising;
    std::size_t last = count;
    for (std::size_t index = 0; index < count; ++index) {
      // Rounding can put a bound just below the cut that attains it.
      promising[index] = bounds[index] >= reach || index == best ? 1 : 0;
      last = promising[index] != 0 ? index : last;
    }
    if (last == count) return;

    listed_.reset(column.codes.size() + 1);
    CodedMember* next = listed_.data();
    const Code low = column.low;
    for (std::uint32_t member = 0; member < column.codes.size(); ++member) {
      const Code code = column.codes[member];
      *next = {member, code};
      next += promising[(code - low) >> shift];
    }
    auto sorted =
        sorter_->sort(std::span<const CodedMember>(listed_.data(), next), low, column.high);
    cursor = measure_->cursor();
    for (std::size_t index = 0, left_rows = 0; index <= last; left_rows += rows_in(index++)) {
      if (promising[index] == 0) {
        cursor.move_bin(bin(index));
        continue;
      }
      std::size_t members = 0;
      while (members < sorted.size() && (sorted[members].code - low) >> shift == index) ++members;
      walk(sorted.first(members), left_rows, cursor, column.high, record);
      sorted = sorted.subspan(members);
    }
  }

  Measure* measure_;
  CodeSorter* sorter_;
  Buffer<Cell> bins_;
  Buffer<CodedMember> listed_;
  std::vector<std::uint32_t> counts_;
  std::vector<double> gains_;
  GiniScreen screen_;
};

}  // namespace hingewood::tree
