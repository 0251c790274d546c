#include "tree/criteria/absolute_error.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/row_list.hpp"

namespace hingewood::tree {
namespace {

std::size_t next_in_tree(std::size_t slot) { return slot + (slot & (~slot + 1)); }

}  // namespace

NodeTotals AbsoluteError::load(std::span<const Row> rows, std::span<const double> values,
                               std::span<const double> weights) {
  const std::size_t count = rows.size();
  auto order = first_rows(count);
  std::ranges::stable_sort(order, {}, [&](std::size_t member) { return values[rows[member]]; });
  ranks_.resize(count);
  weights_.resize(count);
  sorted_.resize(count);
  for (std::uint32_t rank = 0; rank < count; ++rank) {
    ranks_[order[rank]] = rank;
    weights_[order[rank]] = weights[rows[order[rank]]];
    sorted_[rank] = values[rows[order[rank]]];
  }
  centre_ = sorted_[count / 2];
  all_.assign(count + 1, {});
  left_.assign(count + 1, {});
  moved_.clear();
  total_ = left_total_ = {};
  for (std::uint32_t member = 0; member < count; ++member) add(all_, total_, member);
  const Median middle = median(false);
  cost_ = middle.cost;
  return {total_.weight, {middle.value, cost_ / total_.weight}, sorted_.front() == sorted_.back()};
}

void AbsoluteError::add(std::vector<Sums>& tree, Sums& total, std::uint32_t member) const {
  const Sums own = {weights_[member], weights_[member] * (sorted_[ranks_[member]] - centre_)};
  for (std::size_t slot = ranks_[member] + std::size_t{1}; slot < tree.size();
       slot = next_in_tree(slot)) {
    tree[slot].weight += own.weight;
    tree[slot].sum += own.sum;
  }
  total.weight += own.weight;
  total.sum += own.sum;
}

void AbsoluteError::move_left(std::uint32_t member) {
  add(left_, left_total_, member);
  moved_.push_back(member);
}

AbsoluteError::Cursor AbsoluteError::cursor() {
  // Only what was touched is cleared, because each of many small categories takes a cursor.
  for (const std::uint32_t member : moved_) {
    for (std::size_t slot = ranks_[member] + std::size_t{1};
         slot < left_.size() && left_[slot].weight != 0; slot = next_in_tree(slot)) {
      left_[slot] = {};
    }
  }
  moved_.clear();
  left_total_ = {};
  return {this};
}

AbsoluteError::Median AbsoluteError::median(bool of_left) const {
  const auto side = [&](const Sums& all, const Sums& left) {
    return of_left ? left : Sums{all.weight - left.weight, all.sum - left.sum};
  };
  const Sums total = side(total_, left_total_);
  // The first rank at which the running weight passes `weight`, and the sums before it.
  const auto passing = [&](double weight) {
    std::size_t rank = 0;
    Sums below;
    for (std::size_t step = std::bit_floor(size()); step > 0; step /= 2) {
      if (rank + step >= size()) continue;
      const Sums more = side(all_[rank + step], left_[rank + step]);
      if (below.weight + more.weight > weight) continue;
      rank += step;
      below = {below.weight + more.weight, below.sum + more.sum};
    }
    return std::pair(rank, below);
  };
  // Where the weight divides evenly, the median is halfway between two targets.
  const double slack = 1e-12 * total.weight;
  const auto [lower, below] = passing((total.weight / 2) - slack);
  const std::size_t upper = passing((total.weight / 2) + slack).first;
  const double offset = sorted_[lower] - centre_;
  const double cost = (offset * ((2 * below.weight) - total.weight)) + total.sum - (2 * below.sum);
  return {std::midpoint(sorted_[lower], sorted_[upper]), std::max(cost, 0.0)};
}

}  // namespace hingewood::tree
