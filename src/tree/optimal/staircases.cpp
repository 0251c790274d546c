#include "tree/optimal/staircases.hpp"

namespace hingewood::tree {

Cost Staircases::left_at(Code rank) const {
  const auto next = std::ranges::upper_bound(left_, rank, {}, &Step::rank);
  return next == left_.begin() ? 0 : next[-1].cost;
}

Cost Staircases::right_at(Code rank) const {
  const auto step = std::ranges::lower_bound(right_, rank, {}, &Step::rank);
  return step == right_.end() ? 0 : step->cost;
}

void Staircases::raise_left(Code rank, Cost cost) {
  if (cost <= left_at(rank)) return;
  const auto begin = std::ranges::lower_bound(left_, rank, {}, &Step::rank);
  const auto end = std::find_if(begin, left_.end(), [&](Step step) { return step.cost > cost; });
  left_.insert(left_.erase(begin, end), {rank, cost});
}

void Staircases::raise_right(Code rank, Cost cost) {
  if (cost <= right_at(rank)) return;
  const auto end = std::ranges::upper_bound(right_, rank, {}, &Step::rank);
  const auto begin =
      std::partition_point(right_.begin(), end, [&](Step step) { return step.cost > cost; });
  right_.insert(right_.erase(begin, end), {rank, cost});
}

}  // namespace hingewood::tree
