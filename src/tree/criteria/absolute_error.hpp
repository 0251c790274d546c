#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tree/criteria/scorer.hpp"

namespace hingewood::tree {

/// The measure (see `CutSearch`) of absolute error about the weighted median.
///
/// The members are ranked by target, and each side's sums are kept in a Fenwick tree over the
/// ranks, so a move and a median each take logarithmic time.
class AbsoluteError {
 public:
  using Cell = double;
  static constexpr bool additive = false;

  NodeTotals load(std::span<const Row> rows, std::span<const double> values,
                  std::span<const double> weights);

  struct Cursor {
    AbsoluteError* node;

    void move(std::uint32_t member) const { node->move_left(member); }
    [[nodiscard]] bool may_beat(double to_beat) const { return gain() > to_beat; }
    [[nodiscard]] double gain() const {
      return node->cost_ - left_cost() - node->median(false).cost;
    }
    [[nodiscard]] double left_weight() const { return node->left_total_.weight; }
    [[nodiscard]] double left_value() const { return node->median(true).value; }
    [[nodiscard]] double right_value() const { return node->median(false).value; }
    [[nodiscard]] double left_key(std::size_t /*order*/) const { return left_value(); }
    [[nodiscard]] double left_cost() const { return node->median(true).cost; }
  };

  [[nodiscard]] Cursor cursor();
  [[nodiscard]] std::size_t size() const { return ranks_.size(); }
  [[nodiscard]] double weight() const { return total_.weight; }
  [[nodiscard]] double cost() const { return cost_; }
  static constexpr std::size_t order_count() { return 1; }

 private:
  struct Sums {
    double weight = 0;
    double sum = 0;
  };

  struct Median {
    double value;
    double cost;
  };

  void add(std::vector<Sums>& tree, Sums& total, std::uint32_t member) const;
  void move_left(std::uint32_t member);
  [[nodiscard]] Median median(bool of_left) const;

  std::vector<std::uint32_t> ranks_;
  std::vector<double> weights_;  ///< By member.
  std::vector<double> sorted_;   ///< By rank.
  double centre_ = 0;            ///< Sums are of the targets less this.
  std::vector<Sums> all_;
  std::vector<Sums> left_;
  std::vector<std::uint32_t> moved_;
  Sums total_;
  Sums left_total_;
  double cost_ = 0;
};

}  // namespace hingewood::tree
