#include "data/target_spread.hpp"

#include <cmath>
#include <span>
#include <vector>

namespace hingewood::data {
namespace {

constexpr double units_within_bounds = 20;

struct Weighted {
  double value;
  double weight;
};

std::vector<Weighted> with_weight(const Targets& targets) {
  std::vector<Weighted> items;
  items.reserve(targets.values.size());
  for (std::size_t row = 0; row < targets.values.size(); ++row) {
    if (targets.weight(row) > 0) items.push_back({targets.values[row], targets.weight(row)});
  }
  return items;
}

double weight_of(std::span<const Weighted> items) {
  double sum = 0;
  for (const Weighted& item : items) sum += item.weight;
  return sum;
}

/// The least value up to which the weights radius `wanted`, by quickselect. It reorders the items.
double quantile(std::span<Weighted> items, double wanted) {
  while (items.size() > 1) {
    const std::size_t half = items.size() / 2;
    std::ranges::nth_element(items, items.begin() + static_cast<std::ptrdiff_t>(half), {},
                             &Weighted::value);
    const double below = weight_of(items.first(half));
    items = below >= wanted ? items.first(half) : items.subspan(half);
    if (below < wanted) wanted -= below;
  }
  return items.front().value;
}

}  // namespace

TargetSpread target_spread(const Targets& targets) {
  std::vector<Weighted> items = with_weight(targets);
  const double total = weight_of(items);
  TargetSpread found = {.median = quantile(items, total / 2)};
  for (Weighted& item : items)
    item.value = std::min(std::abs(item.value - found.median), std::numeric_limits<double>::max());
  std::erase_if(items, [](const Weighted& item) { return item.value == 0; });
  if (items.empty()) return found;

  // A fiftieth of them may be wild, or in a small table three rows, or a tenth if they are very
  // far.
  const double away = weight_of(items);
  const double most = quantile(items, away - std::max(0.02 * away, std::min(3.0, 0.2 * away)));
  const double far = std::min(most, 100 * quantile(items, 0.9 * away));
  constexpr double wild_ratio = 10;
  double squares = 0;
  double kept = 0;
  double wild = 0;
  for (const auto& [distance, weight] : items) {
    const double ratio = distance / far;
    (ratio > wild_ratio ? wild : kept) += weight;
    if (ratio <= wild_ratio) squares += weight * ratio * ratio;
  }
  found.spread = far * std::sqrt(squares / kept);
  found.deviation = far * std::sqrt(squares / std::max(total - wild, kept));
  found.unit = std::min(found.spread, 2 * quantile(items, 0.75 * away));

  const double radius = units_within_bounds * found.unit;
  double within = 0;
  double beyond = 0;
  for (const auto& [distance, weight] : items) {
    within += weight * std::min(distance, radius);
    beyond += weight * std::max(distance - radius, 0.0);
  }
  if (beyond > within) found.bounds = {found.median - radius, found.median + radius};
  return found;
}

void TargetSketch::add(const Targets& targets) {
  constexpr std::size_t ends = 500;
  constexpr std::size_t middle = 2000;
  std::vector<Weighted> items = with_weight(targets);
  for (std::size_t index = 0; index < values.size(); ++index)
    items.push_back({values[index], weights[index]});
  std::ranges::sort(items, {}, &Weighted::value);
  const double share = items.size() <= (2 * ends) + middle ? 0 : weight_of(items) / middle;
  values.clear();
  weights.clear();
  for (std::size_t index = 0; index < items.size(); ++index) {
    const auto [value, weight] = items[index];
    const bool joins =
        index > ends && index + ends < items.size() && weights.back() + weight <= share;
    if (joins || (index > 0 && value == values.back())) {
      weights.back() += weight;
      values.back() = std::lerp(values.back(), value, weight / weights.back());
    } else {
      values.push_back(value);
      weights.push_back(weight);
    }
  }
}

}  // namespace hingewood::data
