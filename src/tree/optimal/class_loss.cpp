#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "tree/optimal/counted_stumps.hpp"
#include "tree/optimal/loss.hpp"

namespace hingewood::tree {
namespace {

class ClassLoss final : public Loss {
 public:
  ClassLoss(const SortedRows& sorted, const TreeData& data, double scale)
      : sorted_(&sorted), data_(&data), weights_(data.weights.size()) {
    std::vector<Cost> by_class(data.class_count, -1);
    bool depend_on_class = true;
    for (Row row = 0; row < weights_.size(); ++row) {
      if (data.weights[row] == 0) continue;
      weights_[row] = static_cast<Cost>(data.weights[row] * scale);
      const Cost earlier = std::exchange(by_class[data.classes[row]], weights_[row]);
      depend_on_class = depend_on_class && (earlier < 0 || earlier == weights_[row]);
    }
    if (depend_on_class && data.class_count <= CountedStumps::most_classes)
      counted_.emplace(sorted, data.classes, by_class);
  }

  [[nodiscard]] Cost leaf_error(const RowSet& set) const override { return floor(set, 1, 0); }

  /// Each leaf gets one class right at most.
  [[nodiscard]] Cost floor(const RowSet& set, std::size_t leaves, Cost price) const override {
    std::vector<Cost> totals = totals_of(set);
    std::ranges::sort(totals, std::greater());
    Cost cost = std::reduce(totals.begin() + 1, totals.end(), price);
    for (std::size_t next = 1; next < std::min(leaves, totals.size()); ++next)
      cost -= std::max<Cost>(totals[next] - price, 0);
    return cost;
  }

  [[nodiscard]] Stump best_stump(const RowSet& set, Cost price,
                                 std::size_t min_rows) const override {
    if (counted_) return counted_->best(set, price, min_rows);
    std::vector<Cost> sums = totals_of(set);
    const Cost total = std::reduce(sums.begin(), sums.end());
    Stump best = {total - std::ranges::max(sums) + price};
    const std::size_t count = sorted_->count(set);
    std::vector<std::uint32_t> places(count);
    // The weight that a leaf of the rows from there on gets right.
    std::vector<Cost> right_of(count);
    for (std::uint32_t order = 0; order < sorted_->orders() && best.cost > 2 * price; ++order) {
      const auto ranks = sorted_->ranks(order);
      Cost heaviest = 0;
      const auto add = [&, rows = sorted_->rows(order)](std::size_t place) {
        heaviest = std::max(heaviest, sums[data_->classes[rows[place]]] += weights_[rows[place]]);
      };
      for_each_place(sorted_->bits(set, order), [next = places.data()](std::size_t place) mutable {
        *next++ = static_cast<std::uint32_t>(place);
      });
      std::ranges::fill(sums, 0);
      for (std::size_t member = count; member-- > 0; right_of[member] = heaviest)
        add(places[member]);
      std::ranges::fill(sums, heaviest = 0);
      for (std::size_t left = 1; left + min_rows <= count; ++left) {
        add(places[left - 1]);
        const Cost cost = total - heaviest - right_of[left] + (2 * price);
        if (cost < best.cost && left >= min_rows && ranks[places[left]] != ranks[places[left - 1]])
          best = {cost, {order, ranks[places[left]]}};
      }
    }
    return best;
  }

 private:
  [[nodiscard]] std::vector<Cost> totals_of(const RowSet& set) const {
    std::vector<Cost> totals(data_->class_count);
    if (counted_) {
      counted_->weigh(set, totals);
      return totals;
    }
    for_each_place(sorted_->bits(set, 0), [&, rows = sorted_->rows(0)](std::size_t place) {
      totals[data_->classes[rows[place]]] += weights_[rows[place]];
    });
    return totals;
  }

  const SortedRows* sorted_;
  const TreeData* data_;
  std::vector<Cost> weights_;
  std::optional<CountedStumps> counted_;
};

}  // namespace

std::unique_ptr<Loss> make_class_loss(const SortedRows& sorted, const TreeData& data,
                                      double scale) {
  return std::make_unique<ClassLoss>(sorted, data, scale);
}

}  // namespace hingewood::tree
