#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>

#include "tree/criteria/class_measures.hpp"
#include "tree/criteria/measure_scorer.hpp"
#include "tree/criteria/small_gini.hpp"

namespace hingewood::tree {
namespace {

template <class Count, class Terms>
class ClassScorer final : public MeasureScorer<ClassScorer<Count, Terms>> {
 public:
  ClassScorer(const TreeData& data, std::span<const double> weights)
      : sorter_(weights.size()),
        by_row_(weights.size()),
        by_class_(copies * data.class_count),
        local_labels_(data.class_count),
        labels_(data.class_count + 1),
        indicated_(data.class_count),
        many_(node_, std::reduce(weights.begin(), weights.end())),
        pair_(node_),
        many_search_(many_, sorter_),
        pair_search_(pair_, sorter_) {
    node_.members.reset(weights.size() + simd::node_padding);
    for (std::size_t row = 0; row < weights.size(); ++row) {
      by_row_[row] = {static_cast<decltype(Member::label)>(data.classes[row]),
                      static_cast<decltype(Member::weight)>(weights[row])};
    }
  }

  [[nodiscard]] bool counts_classes() const override { return std::is_integral_v<Count>; }

  NodeTotals totals_of(std::span<const Row> rows) {
    node_.members.reset(rows.size());
    Member* members = node_.members.data();
    if (rows.size() == 1) {
      const Member only = by_row_[rows[0]];
      return {static_cast<double>(only.weight), {only.label == 1 ? 1.0 : 0.0, 0}, true};
    }
    const std::size_t classes = local_labels_.size();
    Count* by_class = by_class_.data();
    const Member* by_row = by_row_.data();
    std::size_t done = 0;
    if (std::is_integral_v<Count> && classes == 2) {
      for (; done < rows.size(); ++done) members[done] = by_row[rows[done]];
      const auto [both, of_second] = sum_pair(rows.size(), [](std::size_t) { return ~0U; });
      by_class[0] = both - of_second;
      by_class[1] = of_second;
    } else if (std::is_integral_v<Count> && rows.size() > 8 * classes) {
      // Several sums for each class, so that an addition need not wait for the one before.
      for (; done + copies <= rows.size(); done += copies) {
        std::array<Member, copies> some;
        for (std::size_t copy = 0; copy < copies; ++copy) some[copy] = by_row[rows[done + copy]];
        for (std::size_t copy = 0; copy < copies; ++copy) {
          members[done + copy] = some[copy];
          by_class[(copy * classes) + some[copy].label] += some[copy].weight;
        }
      }
      for (std::size_t copy = 1; copy < copies; ++copy) {
        for (std::size_t label = 0; label < classes; ++label)
          by_class[label] += std::exchange(by_class[(copy * classes) + label], 0);
      }
    }
    // Of many classes a small node has few, which bits find faster than a look at each.
    std::uint64_t seen = done == 0 && classes <= 64 ? 0 : ~std::uint64_t{0};
    for (; done < rows.size(); ++done) {
      const Member each = members[done] = by_row[rows[done]];
      by_class[each.label] += each.weight;
      seen |= std::uint64_t{1} << (each.label % 64);
    }
    const double second = by_class[1];  // With one class that is a spare cell, and zero.
    node_.totals.reset(classes + 1);
    std::uint32_t present = 0;
    Count total = 0;
    Count* totals = node_.totals.data();
    std::uint32_t* local = local_labels_.data();
    std::uint32_t* labels = labels_.data();
    const auto take = [&](std::uint32_t label) {
      const Count count = totals[present] = std::exchange(by_class[label], 0);
      labels[present] = label;
      local[label] = present;
      present += count > 0 ? 1 : 0;
      total += count;
    };
    if (classes <= 4 || seen == ~std::uint64_t{0}) {
      for (std::uint32_t label = 0; label < classes; ++label) take(label);
    } else {
      for (; seen != 0; seen &= seen - 1) take(static_cast<std::uint32_t>(std::countr_zero(seen)));
    }
    node_.totals.reset(present);
    node_.total = total;
    if (present == 1) return {node_.total, {second / node_.total, 0}, true};
    if (present < classes) {
      for (std::size_t member = 0; member < rows.size(); ++member)
        members[member].label = local[members[member].label];
    }
    small_is_current_ = false;
    if (!is_pair()) many_.refresh();
    const double cost = is_pair() ? pair_.cost() : many_.cost();
    return {node_.total, {second / node_.total, cost / node_.total}, false};
  }

  template <class Visit>
  auto visit(const Visit& visit) {
    if constexpr (is_gini) {
      if (is_pair()) return visit(pair_search_);
    }
    return visit(many_search_);
  }

  bool try_cuts(const NodeCodes& column, BestSplit& record) override {
    if constexpr (is_screened) {
      if (is_pair() && column.high == column.low + 1 && record.min_rows == 1)
        return try_only_cut(column, record);
      if (!std::exchange(small_is_current_, true)) small_.load(node_);
      if (small_.suits(record)) return small_.try_cuts(column, record);
    }
    return visit([&](auto& search) { return search.cuts().try_cuts(column, record); });
  }

  bool try_indicator(const IndicatorCount* by_class, BestSplit& record) override {
    std::size_t rows = 0;
    for (std::size_t label = 0; label < node_.totals.size(); ++label) {
      indicated_[label] = by_class[labels_[label]].weight();
      rows += by_class[labels_[label]].rows();
    }
    if (rows == 0 || rows == node_.members.size()) return false;
    visit([&](auto& search) { search.cuts().try_bin(indicated_.data(), rows, record); });
    return true;
  }

 private:
  using Member = typename ClassMembers<Count>::Member;
  static constexpr std::size_t copies = 4;
  static constexpr bool is_gini = std::is_same_v<Terms, GiniTerms<Count>>;
  static constexpr bool is_screened = is_gini && std::is_integral_v<Count>;

  [[nodiscard]] bool is_pair() const { return is_gini && node_.totals.size() == 2; }

  /// The weight of two classes and of the second, in the members whose `mask` has its bits set.
  /// The compiler takes these sums on whole vectors.
  [[nodiscard]] std::array<Count, 2> sum_pair(std::size_t count, const auto& mask) const {
    std::uint32_t both = 0;
    std::uint32_t second = 0;
    if constexpr (std::is_integral_v<Count>) {
      for (std::size_t member = 0; member < count; ++member) {
        std::uint32_t word = 0;
        std::memcpy(&word, &node_.members[member], sizeof(word));
        const std::uint32_t weight = (word >> 16U) & mask(member);
        both += weight;
        second += weight & -(word & 1U);
      }
    }
    return {static_cast<Count>(both), static_cast<Count>(second)};
  }

  /// Two codes and two classes need no histogram.
  bool try_only_cut(const NodeCodes& column, BestSplit& record) {
    const auto [both, second] = sum_pair(column.codes.size(), [&](std::size_t member) {
      return column.codes[member] - column.high;
    });
    const std::array<Count, 2> left = {both - second, second};
    auto cursor = pair_.cursor();
    cursor.move_bin(left.data());
    return pair_search_.cuts().offer(cursor, 0, column.low, record);
  }

  CodeSorter sorter_;
  Buffer<Member> by_row_;
  std::vector<Count> by_class_;
  std::vector<std::uint32_t> local_labels_;
  std::vector<std::uint32_t> labels_;  ///< By local label.
  std::vector<Count> indicated_;
  ClassMembers<Count> node_;
  ManyClasses<Count, Terms> many_;
  PairGini<Count> pair_;
  SmallGini small_;
  bool small_is_current_ = false;
  MeasureSearch<ManyClasses<Count, Terms>> many_search_;
  MeasureSearch<PairGini<Count>> pair_search_;
};

template <class Count>
std::unique_ptr<Scorer> make(Criterion criterion, const TreeData& data,
                             std::span<const double> weights) {
  if (criterion == Criterion::gini)
    return std::make_unique<ClassScorer<Count, GiniTerms<Count>>>(data, weights);
  return std::make_unique<ClassScorer<Count, EntropyTerms<Count>>>(data, weights);
}

/// Integers add up faster, and exactly.
bool are_whole(std::span<const double> weights) {
  // The limit keeps the table of entropies near the size of the data.
  const double most = std::min(8.0 * static_cast<double>(weights.size()), 2e9);
  // Adding this and taking it away rounds to a whole number, in a loop that has no branch.
  constexpr double rounder = 0x1p52;
  const auto fraction = [](double weight) {
    return std::abs(((std::min(weight, 65535.0) + rounder) - rounder) - weight);
  };
  return std::reduce(weights.begin(), weights.end()) <= most &&
         std::transform_reduce(weights.begin(), weights.end(), 0.0, std::plus(), fraction) == 0;
}

}  // namespace

std::unique_ptr<Scorer> make_class_scorer(Criterion criterion, const TreeData& data,
                                          std::span<const double> weights) {
  return data.class_count <= 65536 && are_whole(weights)
             ? make<std::int32_t>(criterion, data, weights)
             : make<double>(criterion, data, weights);
}

}  // namespace hingewood::tree
