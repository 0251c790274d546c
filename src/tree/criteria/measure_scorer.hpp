#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "core/row_list.hpp"
#include "tree/split/cut_search.hpp"

namespace hingewood::tree {

/// All the searches of a `Scorer` for one `Measure` (see `CutSearch`).
///
/// For categories a measure also has `order_count()` ways to order them, a cursor's
/// `left_key(order)` to sort them by, and its `left_cost()`. It may offer `sum_left(bin, codes,
/// cut)`, which fills a padded bin with the members on the left of one cut.
template <class Measure>
class MeasureSearch {
 public:
  MeasureSearch(Measure& measure, CodeSorter& sorter)
      : measure_(&measure), sorter_(&sorter), cuts_(measure, sorter) {}

  CutSearch<Measure>& cuts() { return cuts_; }

  bool try_cut(std::span<const Code> codes, Code cut, BestSplit& record) {
    auto cursor = measure_->cursor();
    if constexpr (requires { measure_->sum_left(bins_.data(), codes, cut); }) {
      bins_.reset(measure_->bin_width() + simd::node_padding);
      measure_->sum_left(bins_.data(), codes, cut);
      cursor.move_bin(bins_.data());
    } else {
      for (std::uint32_t member = 0; member < codes.size(); ++member) {
        if (codes[member] <= cut) cursor.move(member);
      }
    }
    const auto is_left = [cut](Code code) { return code <= cut; };
    return cuts_.offer(cursor, record.min_rows > 1 ? std::ranges::count_if(codes, is_left) : 0, cut,
                       record);
  }

  bool try_sparse_cuts(std::span<const CodedMember> listed, Code rest, BestSplit& record) {
    if constexpr (Measure::additive) {
      return cuts_.try_sparse_cuts(listed, rest, record);
    } else {
      const auto codes = room_for_codes();
      std::ranges::fill(codes, rest);
      for (const CodedMember& each : listed) codes[each.member] = each.code;
      const auto [low, high] = std::ranges::minmax(codes);
      return low < high && cuts_.try_cuts({codes, low, high}, record);
    }
  }

  std::optional<std::vector<bool>> try_subsets(const NodeCodes& column, BestSplit& record) {
    // Sorted by their mean, the categories have the best subset at one end (Breiman et al., 1984),
    // unless there are more classes or a limit rules that subset out.
    const bool one_order_is_exact = Measure::additive && measure_->order_count() == 1 &&
                                    record.min_rows == 1 && record.min_weight == 0;
    if (!one_order_is_exact && column.high < most_enumerated)
      return try_every_subset(column, record);

    const std::size_t count = column.high + std::size_t{1};
    std::vector<std::vector<double>> keys(measure_->order_count(), std::vector<double>(count));
    for_each_category(column, [&](Code category, const auto& cursor, std::size_t) {
      for (std::size_t order = 0; order < keys.size(); ++order)
        keys[order][category] = cursor.left_key(order);
    });
    std::optional<std::vector<bool>> goes_left;
    std::vector<Code> ranks(count);
    for (const auto& key : keys) {
      auto sorted = first_rows(count);
      std::ranges::stable_sort(sorted, {}, [&](std::size_t category) { return key[category]; });
      for (Code rank = 0; rank < count; ++rank) ranks[sorted[rank]] = rank;
      if (!try_recoded(column, ranks, column.high, record)) continue;
      goes_left.emplace(count);
      for (Code category = 0; category < count; ++category)
        (*goes_left)[category] = ranks[category] <= record.cut;
    }
    return goes_left;
  }

  bool try_branches(const NodeCodes& column, BestSplit& record) {
    double gain = measure_->cost();
    bool allowed = true;
    for_each_category(column, [&](Code, const auto& cursor, std::size_t rows) {
      gain -= cursor.left_cost();
      allowed = allowed && rows >= record.min_rows && cursor.left_weight() >= record.min_weight &&
                cursor.gain() != -BestSplit::infinity;
    });
    if (!allowed || !(gain > record.to_beat)) return false;
    record.improve(gain);
    return true;
  }

 private:
  /// Up to here, all 2^(count - 1) subsets of the categories are tried.
  static constexpr Code most_enumerated = 10;

  /// Calls `visit(category, a cursor with only it on the left, its rows)`.
  template <class Visit>
  void for_each_category(const NodeCodes& column, const Visit& visit) {
    auto sorted = sorter_->sort(column.codes, 0, column.high);
    for (Code category = 0; category <= column.high; ++category) {
      auto cursor = measure_->cursor();
      std::size_t rows = 0;
      for (; rows < sorted.size() && sorted[rows].code == category; ++rows)
        cursor.move(sorted[rows].member);
      visit(category, cursor, rows);
      sorted = sorted.subspan(rows);
    }
  }

  bool try_recoded(const NodeCodes& column, std::span<const Code> codes, Code high,
                   BestSplit& record) {
    const auto recoded = room_for_codes();
    std::ranges::transform(column.codes, recoded.begin(), [&](Code code) { return codes[code]; });
    return cuts_.try_cuts({recoded, 0, high}, record);
  }

  std::span<Code> room_for_codes() {
    recoded_.reset(measure_->size() + simd::node_padding);
    return {recoded_.data(), measure_->size()};
  }

  std::optional<std::vector<bool>> try_every_subset(const NodeCodes& column, BestSplit& record) {
    const Code count = column.high + 1;
    std::vector<std::size_t> rows(count);
    for (const Code code : column.codes) ++rows[code];
    if constexpr (Measure::additive) {
      bins_.assign(count * measure_->bin_width(), 0);
      measure_->add_all(bins_.data(), column.codes, 0, 0);
    }
    Code best = 0;
    for (Code subset = 1; subset < Code{1} << column.high; ++subset) {
      auto cursor = measure_->cursor();
      std::size_t left_rows = 0;
      for (Code category = 0; category < count; ++category) {
        if (((subset >> category) & 1U) == 0) continue;
        left_rows += rows[category];
        if constexpr (Measure::additive) cursor.move_bin(&bins_[category * measure_->bin_width()]);
      }
      if constexpr (!Measure::additive) {
        for (std::uint32_t member = 0; member < column.codes.size(); ++member) {
          if (((subset >> column.codes[member]) & 1U) != 0) cursor.move(member);
        }
      }
      if (cuts_.offer(cursor, left_rows, 0, record)) best = subset;
    }
    if (best == 0) return std::nullopt;
    std::vector<bool> goes_left(count);
    for (Code category = 0; category < count; ++category)
      goes_left[category] = ((best >> category) & 1U) != 0;
    return goes_left;
  }

  Measure* measure_;
  CodeSorter* sorter_;
  Buffer<typename Measure::Cell> bins_;
  Buffer<Code> recoded_;
  CutSearch<Measure> cuts_;
};

/// What every `Scorer` does alike. `Derived` has `totals_of(rows)`, which loads a node, and can
/// `visit` a function with the `MeasureSearch` that suits that node.
template <class Derived>
class MeasureScorer : public Scorer {
 public:
  void load(std::span<const Row> rows, NodeTotals& totals) final {
    totals = self().totals_of(rows);
  }

  bool try_cut(std::span<const Code> codes, Code cut, BestSplit& record) final {
    return self().visit([&](auto& search) { return search.try_cut(codes, cut, record); });
  }
  bool try_sorted_cuts(std::span<const CodedMember> sorted, BestSplit& record) final {
    return self().visit(
        [&](auto& search) { return search.cuts().try_sorted_cuts(sorted, record); });
  }
  bool try_sparse_cuts(std::span<const CodedMember> listed, Code rest, BestSplit& record) final {
    return self().visit([&](auto& search) { return search.try_sparse_cuts(listed, rest, record); });
  }
  std::optional<std::vector<bool>> try_subsets(const NodeCodes& column, BestSplit& record) final {
    return self().visit([&](auto& search) { return search.try_subsets(column, record); });
  }
  bool try_branches(const NodeCodes& column, BestSplit& record) final {
    return self().visit([&](auto& search) { return search.try_branches(column, record); });
  }

 private:
  friend Derived;
  MeasureScorer() = default;
  Derived& self() { return static_cast<Derived&>(*this); }
};

}  // namespace hingewood::tree
