#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "core/buffer.hpp"
#include "simd/node_gini.hpp"
#include "tree/criteria/scorer.hpp"

/// The measures (see `CutSearch`) of classification. `Count` is an integer where the weights are
/// whole numbers, as a bootstrap's are, because integers add up faster.
namespace hingewood::tree {

/// A node's members, with the classes that occur in it numbered from zero.
template <class Count>
struct ClassMembers {
  using Member = simd::ClassMember<Count>;

  Buffer<Member> members;
  Buffer<Count> totals;
  double total = 0;
};

template <class Count>
class ClassMeasure {
 public:
  using Cell = Count;
  static constexpr bool additive = true;

  explicit ClassMeasure(const ClassMembers<Count>& node) : node_(&node) {}

  [[nodiscard]] const ClassMembers<Count>& node() const { return *node_; }
  [[nodiscard]] std::size_t size() const { return node_->members.size(); }
  [[nodiscard]] double weight() const { return node_->total; }
  [[nodiscard]] std::size_t bin_width() const { return node_->totals.size(); }
  [[nodiscard]] std::size_t order_count() const { return bin_width() > 2 ? bin_width() : 1; }

  void add(Cell* bin, std::uint32_t member) const {
    bin[node_->members[member].label] += node_->members[member].weight;
  }

  void add_all(Cell* __restrict bins, std::span<const Code> codes, Code low, unsigned shift) const {
    const auto* members = node_->members.data();
    const std::size_t width = bin_width();
    for (std::size_t member = 0; member < codes.size(); ++member) {
      bins[(((codes[member] - low) >> shift) * width) + members[member].label] +=
          members[member].weight;
    }
  }

  void sum_left(Cell* __restrict bin, std::span<const Code> codes, Code cut) const {
    const auto* members = node_->members.data();
    const std::size_t width = bin_width();
    if constexpr (std::is_integral_v<Count>) {
      if (constexpr std::size_t most_for_vectors = 12; width <= most_for_vectors) {
        kernels_.sum_left_classes(codes.data(), codes.size(), cut, members, width, bin);
        return;
      }
    }
    std::fill_n(bin, width, 0);
    for (std::size_t member = 0; member < codes.size(); ++member)
      bin[members[member].label] += members[member].weight * Count(codes[member] <= cut);
  }

  /// Replaces a bin by all that is not in it.
  void complement(Cell* bin) const {
    for (std::size_t label = 0; label < bin_width(); ++label)
      bin[label] = std::max<Count>(node_->totals[label] - bin[label], 0);
  }

 protected:
  const ClassMembers<Count>* node_;

 private:
  simd::NodeKernels kernels_ = simd::node_kernels();
};

/// Gini impurity of two classes, whose cursor is two numbers. With w the left weight, s its second
/// class's, and W and S the node's, the gain is 2 (s W - S w)^2 / (W w (W - w)).
template <class Count>
class PairGini : public ClassMeasure<Count> {
 public:
  using ClassMeasure<Count>::ClassMeasure;
  static constexpr bool is_screened = std::is_integral_v<Count>;

  struct Cursor {
    const typename ClassMembers<Count>::Member* members;
    double total;
    double total_second;
    Count left = 0;
    Count left_second = 0;

    void move(std::uint32_t member) {
      left += members[member].weight;
      left_second += members[member].weight * static_cast<Count>(members[member].label);
    }
    void move_bin(const Count* bin) {
      left += bin[0] + bin[1];
      left_second += bin[1];
    }

    [[nodiscard]] bool may_beat(double to_beat) const {
      const double contrast = (left_second * total) - (total_second * left);
      return contrast * contrast > (to_beat * total / 2) * (left * (total - left));
    }
    [[nodiscard]] double gain() const { return gain_at(left, left_second); }

    /// The gain is convex in the two classes' weights, so it is largest at a corner.
    [[nodiscard]] double bound(const Count* bin) const {
      return std::max({gain_at(left + bin[0], left_second),
                       gain_at(left + bin[1], left_second + bin[1]),
                       gain_at(left + bin[0] + bin[1], left_second + bin[1])});
    }

    [[nodiscard]] double gain_at(double weight, double second) const {
      const double contrast = (second * total) - (total_second * weight);
      const double product = total * weight * (total - weight);
      return product > 0 ? 2 * contrast * contrast / product : 0;
    }

    [[nodiscard]] double left_weight() const { return left; }
    [[nodiscard]] double left_value() const { return left_second / left_weight(); }
    [[nodiscard]] double right_value() const {
      return (total_second - left_second) / (total - left);
    }
    [[nodiscard]] double left_key(std::size_t /*order*/) const { return left_value(); }
    [[nodiscard]] double left_cost() const { return 2 * left_value() * (left - left_second); }
  };

  [[nodiscard]] Cursor cursor() const {
    return {this->node_->members.data(), this->weight(),
            static_cast<double>(this->node_->totals[1])};
  }
  [[nodiscard]] double cost() const {
    return 2.0 * this->node_->totals[0] * this->node_->totals[1] / this->weight();
  }
};

/// The cost is `cost(the sum of term(count) over the classes, weight)`.
template <class Count>
struct GiniTerms {
  /// Squares of whole counts are exact in 64 bits.
  using Sum = std::conditional_t<std::is_integral_v<Count>, std::int64_t, double>;

  explicit GiniTerms(double /*total_weight*/) {}
  [[nodiscard]] Sum term(Count count) const { return Sum{count} * count; }
  [[nodiscard]] double cost(Sum sum, Count weight) const {
    return weight > 0 ? weight - (static_cast<double>(sum) / weight) : 0;
  }
};

template <class Count>
class EntropyTerms {
 public:
  using Sum = double;

  explicit EntropyTerms(double total_weight) {
    if constexpr (std::is_integral_v<Count>) {
      table_.resize(static_cast<std::size_t>(total_weight) + 1);
      for (std::size_t count = 1; count < table_.size(); ++count)
        table_[count] = compute(static_cast<double>(count));
    }
  }

  [[nodiscard]] double term(Count count) const {
    if constexpr (std::is_integral_v<Count>) {
      return table_[count];
    } else {
      return count > 0 ? compute(count) : 0;
    }
  }
  [[nodiscard]] double cost(double sum, Count weight) const { return term(weight) - sum; }

 private:
  static double compute(double count) { return count * std::log2(count); }

  std::vector<double> table_;
};

/// Any number of classes. A move changes one term on each side, so it takes constant time.
template <class Count, class Terms>
class ManyClasses : public ClassMeasure<Count> {
 public:
  using Sum = typename Terms::Sum;
  static constexpr bool is_screened = std::is_same_v<Terms, GiniTerms<std::int32_t>>;

  ManyClasses(const ClassMembers<Count>& node, double total_weight)
      : ClassMeasure<Count>(node), terms_(total_weight) {}

  /// Follows a change of the node.
  void refresh() {
    total_sum_ = 0;
    for (std::size_t label = 0; label < this->bin_width(); ++label)
      total_sum_ += terms_.term(this->node_->totals[label]);
    cost_ = terms_.cost(total_sum_, static_cast<Count>(this->weight()));
  }

  struct Cursor {
    const Terms* terms;
    const typename ClassMembers<Count>::Member* members;
    const Count* totals;
    Count* counts;  ///< On the left. They belong to the measure, so only one cursor is in use.
    std::size_t classes;
    Count total;
    double total_cost;
    Sum right_sum;
    Sum left_sum = 0;
    Count left = 0;

    void move(std::uint32_t member) {
      const auto [label, weight] = members[member];
      const Count before = counts[label];
      const Count rest = totals[label] - before;
      counts[label] = before + weight;
      left += weight;
      left_sum += terms->term(before + weight) - terms->term(before);
      right_sum += terms->term(rest - weight) - terms->term(rest);
    }

    void move_bin(const Count* bin) {
      Count moved = 0;
      for (std::size_t label = 0; label < classes; ++label) moved += bin[label];
      if (moved == 0) return;
      left += moved;
      left_sum = right_sum = 0;
      for (std::size_t label = 0; label < classes; ++label) {
        const Count count = counts[label] += bin[label];
        left_sum += terms->term(count);
        right_sum += terms->term(totals[label] - count);
      }
    }

    [[nodiscard]] bool may_beat(double to_beat) const {
      if constexpr (std::is_same_v<Terms, GiniTerms<Count>>) {  // Without its two divisions.
        const double near = left;
        const double far = total - left;
        return (static_cast<double>(left_sum) * far) + (static_cast<double>(right_sum) * near) >
               (to_beat + (total - total_cost)) * (near * far);
      } else {
        return gain() > to_beat;
      }
    }
    [[nodiscard]] double gain() const {
      return total_cost - left_cost() - terms->cost(right_sum, total - left);
    }

    /// Adding rows to a side never lowers its cost, so leaving the bin's rows out bounds the gain.
    [[nodiscard]] double bound(const Count* bin) const {
      Count beyond = 0;
      Sum sum = 0;
      for (std::size_t label = 0; label < classes; ++label) {
        const Count count = totals[label] - counts[label] - bin[label];
        beyond += count;
        sum += terms->term(count);
      }
      return total_cost - left_cost() - terms->cost(sum, beyond);
    }

    [[nodiscard]] double left_weight() const { return left; }
    [[nodiscard]] double left_value() const { return counts[1] / left_weight(); }
    [[nodiscard]] double right_value() const {
      return static_cast<double>(totals[1] - counts[1]) / (total - left);
    }
    [[nodiscard]] double left_key(std::size_t order) const {
      return counts[classes - 1 - order] / left_weight();
    }
    [[nodiscard]] double left_cost() const { return terms->cost(left_sum, left); }
  };

  [[nodiscard]] Cursor cursor() {
    const ClassMembers<Count>& node = *this->node_;
    counts_.assign(node.totals.size(), 0);
    return {&terms_,        node.members.data(), node.totals.data(),
            counts_.data(), counts_.size(),      static_cast<Count>(node.total),
            cost_,          total_sum_};
  }
  [[nodiscard]] double cost() const { return cost_; }

 private:
  Terms terms_;
  Buffer<Count> counts_;
  Sum total_sum_ = 0;
  double cost_ = 0;
};

}  // namespace hingewood::tree
