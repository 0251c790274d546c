#include "hingewood/split.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "core/random.hpp"
#include "hingewood/schema.hpp"

namespace hingewood {

Split stratified_holdout(const Column& target, double fraction, std::uint64_t seed) {
  if (std::isnan(fraction) || fraction <= 0 || fraction >= 1) {
    fail<ParameterError>("holdout is {}; it must be above 0 and below 1", fraction);
  }
  const Classes classes = find_classes(target);
  std::vector<std::vector<std::size_t>> members(classes.labels.size());
  for (std::size_t row = 0; row < target.rows(); ++row) {
    const std::int32_t code = classes.codes[row];
    if (code != Column::missing_code) members[static_cast<std::size_t>(code)].push_back(row);
  }

  Random random(seed);
  std::vector<bool> held(target.rows());
  double due = 0;  // Carried from class to class, so that the roundings do not add up.
  for (std::vector<std::size_t>& rows : members) {
    due += fraction * static_cast<double>(rows.size());
    const double count = std::clamp(std::round(due), 0.0, static_cast<double>(rows.size() - 1));
    due -= std::round(due);
    for (std::size_t index = 0; index < static_cast<std::size_t>(count); ++index) {
      std::swap(rows[index], rows[index + random.below(rows.size() - index)]);
      held[rows[index]] = true;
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
