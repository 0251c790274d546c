#include "tree/criteria/indicator_counts.hpp"

#include <algorithm>
#include <utility>

namespace hingewood::tree {

IndicatorCounts::IndicatorCounts(const Indicators& indicators, const TreeData& data,
                                 std::span<const double> weights, std::span<const Row> rows)
    : indicators_(&indicators),
      labels_(data.classes.data()),
      weights_(weights.data()),
      classes_(data.class_count) {
  push(rows);
}

bool IndicatorCounts::are_worthwhile(const CodedColumns& columns, std::size_t classes,
                                     std::size_t tried) {
  const Indicators& indicators = columns.indicators();
  const double tried_indicators =
      static_cast<double>(tried * indicators.count) / static_cast<double>(columns.size());
  const double active_per_row =
      static_cast<double>(indicators.active.size()) / static_cast<double>(columns.rows());
  const auto cells = static_cast<double>(indicators.count * classes);
  return tried_indicators >= 0.5 && active_per_row < 4 * tried_indicators &&
         cells < std::min(500 * tried_indicators, 8192.0);
}

void IndicatorCounts::push(std::span<const Row> rows) {
  if (depth_ == tables_.size())
    tables_.emplace_back((indicators_->count + indicators_->spare) * classes_);
  auto& table = tables_[depth_++];
  std::ranges::fill(table, IndicatorCount{});
  const std::uint16_t* active = indicators_->active.data();
  const std::size_t* starts = indicators_->starts.data();
  const std::size_t classes = classes_;
  for (const Row row : rows) {
    IndicatorCount* own = &table[labels_[row]];
    const std::int64_t both = static_cast<std::int64_t>(weights_[row]) + (std::int64_t{1} << 32);
    for (const std::uint16_t indicator : std::span(active + starts[row], active + starts[row + 1]))
      own[indicator * classes].both += both;
  }
}

void IndicatorCounts::divide(std::span<const Row> left, std::span<const Row> right) {
  const bool right_is_smaller = right.size() < left.size();
  push(right_is_smaller ? right : left);
  auto& larger = tables_[depth_ - 2];
  auto& smaller = tables_[depth_ - 1];
  for (std::size_t cell = 0; cell < larger.size(); ++cell) larger[cell].both -= smaller[cell].both;
  if (right_is_smaller) std::swap(larger, smaller);
}

}  // namespace hingewood::tree
