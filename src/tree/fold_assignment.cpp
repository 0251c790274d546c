#include "tree/fold_assignment.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/row_list.hpp"
#include "tree/repeats.hpp"

namespace hingewood::tree {

FoldAssignment::FoldAssignment(const TreeData& data, std::span<const double> weights,
                               std::size_t most_folds, Random random)
    : data_(&data),
      weights_(weights),
      pieces_(weights.size(), 1),
      starts_(weights.size()),
      most_folds_(most_folds) {
  const auto count = static_cast<double>(most_folds);
  std::vector<double> joined(weights.size());
  std::vector<double> given(weights.size());
  for (std::size_t row = 0; row < weights.size(); ++row) {
    joined[original(row)] += weights[row];
    given[original(row)] += data.sample_weight(row);
  }
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < weights.size(); ++row) {
    if (joined[row] == 0) continue;
    rows.push_back(row);
    std::swap(rows.back(), rows[random.below(rows.size())]);
  }
  const double heaviest = std::ranges::max(joined);
  std::vector<std::pair<std::int32_t, int>> strata(weights.size());
  for (const std::size_t row : rows) {
    // The factor keeps whole ratios, which rounding could move, off the bounds.
    strata[row] = {data.class_count > 0 ? data.classes[row] : 0,
                   std::ilogb(1.01 * joined[row] / heaviest)};
  }
  std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return strata[row]; });

  const double top = trimmed_max(gather(given, rows));
  const double total = std::accumulate(joined.begin(), joined.end(), 0.0);
  double assigned = 0;
  std::size_t next = 0;
  for (const std::size_t row : rows) {
    if (data.is_counts) {
      pieces_[row] = given[row];
    } else if (given[row] > count * top * 1.01) {
      pieces_[row] = std::rint(given[row] / top);
    }
    starts_[row] = static_cast<std::uint8_t>(next);
    next = (next + static_cast<std::size_t>(std::fmod(pieces_[row], count))) % most_folds;
    assigned += pieces_[row];
    squared_shares_ += (joined[row] / total) * (joined[row] / total) / pieces_[row];
  }
  folds_ = static_cast<std::size_t>(std::min(count, assigned));
}

std::vector<HeldRow> FoldAssignment::held_out(std::size_t fold) const {
  std::vector<HeldRow> held;
  for (std::size_t row = 0; row < weights_.size(); ++row) {
    const double pieces = pieces_[original(row)];
    const auto before =
        static_cast<double>((fold + most_folds_ - starts_[original(row)]) % most_folds_);
    if (weights_[row] > 0 && pieces > before)
      held.push_back(
          {row, std::ceil((pieces - before) / static_cast<double>(most_folds_)) / pieces});
  }
  return held;
}

}  // namespace hingewood::tree
