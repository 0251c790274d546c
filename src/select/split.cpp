#include "hingewood/split.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "core/random.hpp"
#include "core/shuffle.hpp"
#include "hingewood/schema.hpp"

namespace hingewood {

Split stratified_holdout(const Column& target, double fraction, std::uint64_t seed,
                         std::span<const double> weights) {
  if (std::isnan(fraction) || fraction <= 0 || fraction >= 1) {
    fail<ParameterError>("holdout is {}; it must be above 0 and below 1", fraction);
  }
  if (!weights.empty() && weights.size() != target.rows())
    fail("there are {} weights for {} rows; give one for each row", weights.size(), target.rows());
  const Classes classes = find_classes(target);
  std::vector<std::vector<std::size_t>> members(classes.labels.size());
  for (std::size_t row = 0; row < target.rows(); ++row) {
    const std::int32_t code = classes.codes[row];
    if (code != Column::missing_code) members[static_cast<std::size_t>(code)].push_back(row);
  }

  sort_by_first_row(members);
  Random random(seed);
  std::vector<bool> held(target.rows());
  double due = 0;  // Carried from class to class, so that the roundings do not add up.
  for (std::vector<std::size_t>& rows : members) {
    due += fraction * static_cast<double>(rows.size());
    const double count = std::clamp(std::round(due), 0.0, static_cast<double>(rows.size() - 1));
    due -= std::round(due);
    const auto taken = static_cast<std::size_t>(count);
    const bool is_sorted = sort_by_weight(rows, weights);
    for (std::size_t index = 0; index < taken; ++index) {
      // One of each run of similar weights, or else any of those that are left.
      const std::size_t begin = is_sorted ? index * rows.size() / taken : index;
      const std::size_t end = is_sorted ? (index + 1) * rows.size() / taken : rows.size();
      std::swap(rows[begin], rows[begin + random.below(end - begin)]);
      held[rows[begin]] = true;
    }
  }

  Split split;
  for (std::size_t row = 0; row < held.size(); ++row) {
    (held[row] ? split.held_out : split.training).push_back(row);
  }
  if (split.held_out.empty()) {
    fail("a holdout of {} takes none of the {} rows; raise it, or give more rows", fraction,
         target.rows());
  }
  return split;
}

Split random_holdout(std::size_t rows, double fraction, std::uint64_t seed) {
  const Column one_class = Column::categorical("", std::vector<std::int32_t>(rows), {"all"});
  return stratified_holdout(one_class, fraction, seed);
}

}  // namespace hingewood
