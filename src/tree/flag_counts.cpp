#include "tree/flag_counts.hpp"

#include <algorithm>
#include <utility>

namespace hingewood {

FlagCounts::FlagCounts(const Flags& flags, const TreeData& data, std::span<const double> weights,
                       std::span<const Row> rows)
    : flags_(&flags),
      labels_(data.classes.data()),
      weights_(weights.data()),
      classes_(data.class_count) {
  push(rows);
}

bool FlagCounts::pay(const CodedColumns& columns, std::size_t classes, std::size_t tried) {
  const Flags& flags = columns.flags();
  const double tried_flags =
      static_cast<double>(tried * flags.count) / static_cast<double>(columns.size());
  const double raised_per_row =
      static_cast<double>(flags.raised.size()) / static_cast<double>(columns.rows());
  const auto cells = static_cast<double>(flags.count * classes);
  return tried_flags >= 0.5 && raised_per_row < 4 * tried_flags &&
         cells < std::min(500 * tried_flags, 8192.0);
}

void FlagCounts::push(std::span<const Row> rows) {
  if (depth_ == tables_.size()) tables_.emplace_back((flags_->count + flags_->spare) * classes_);
  auto& table = tables_[depth_++];
  std::ranges::fill(table, FlagCount{});
  const std::uint16_t* raised = flags_->raised.data();
  const std::size_t* starts = flags_->starts.data();
  const std::size_t classes = classes_;
  for (const Row row : rows) {
    FlagCount* own = &table[labels_[row]];
    const std::int64_t both = static_cast<std::int64_t>(weights_[row]) + (std::int64_t{1} << 32);
    for (const std::uint16_t flag : std::span(raised + starts[row], raised + starts[row + 1]))
      own[flag * classes].both += both;
  }
}

void FlagCounts::divide(std::span<const Row> left, std::span<const Row> right) {
  const bool right_is_smaller = right.size() < left.size();
  push(right_is_smaller ? right : left);
  auto& larger = tables_[depth_ - 2];
  auto& smaller = tables_[depth_ - 1];
  for (std::size_t cell = 0; cell < larger.size(); ++cell) larger[cell].both -= smaller[cell].both;
  if (right_is_smaller) std::swap(larger, smaller);
}

}  // namespace hingewood
