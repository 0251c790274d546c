#include "explain/entropies.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "core/fail.hpp"

namespace hingewood::explaining {

/// The outcomes on the two sides of a cut, as rows move from the right to the left.
class TargetOutcomes::Sides {
 public:
  explicit Sides(const TargetOutcomes& target) : target_(&target), left_(target.count()) {
    for (const std::size_t total : target.totals_) sum_ += target.terms_[total];
  }

  void move_left(std::size_t outcome, std::size_t rows) {
    const std::vector<double>& terms = target_->terms_;
    const std::size_t left = left_[outcome];
    const std::size_t right = target_->totals_[outcome] - left;
    sum_ += (terms[left + rows] - terms[left]) + (terms[right - rows] - terms[right]);
    left_[outcome] += rows;
    left_rows_ += rows;
  }

  void move_left(std::span<const std::size_t> rows) {
    for (std::size_t outcome = 0; outcome < rows.size(); ++outcome) {
      move_left(outcome, rows[outcome]);
    }
  }

  /// Makes this cut the `best` if it leaves less entropy.
  void offer(double threshold, Cut& best) const {
    const std::size_t rows = target_->rows_;
    if (left_rows_ == 0 || left_rows_ == rows) return;
    const double bits = target_->terms_[left_rows_] + target_->terms_[rows - left_rows_] - sum_;
    const double entropy = std::clamp(bits / static_cast<double>(rows), 0.0, target_->entropy_);
    if (!best.threshold || entropy < best.entropy) best = {entropy, threshold};
  }

 private:
  const TargetOutcomes* target_;
  std::vector<std::size_t> left_;
  std::size_t left_rows_ = 0;
  double sum_ = 0;
};

TargetOutcomes::TargetOutcomes(std::vector<std::int32_t> codes) : codes_(std::move(codes)) {
  for (const std::int32_t code : codes_) {
    if (code < 0) continue;
    const auto outcome = static_cast<std::size_t>(code);
    if (outcome >= totals_.size()) totals_.resize(outcome + 1);
    ++totals_[outcome];
    ++rows_;
  }
  if (rows_ == 0) fail("the target has no value; give at least one row that has one");
  terms_.resize(rows_ + 1);
  for (std::size_t count = 2; count <= rows_; ++count) {
    terms_[count] = static_cast<double>(count) * std::log2(static_cast<double>(count));
  }
  for (const std::size_t total : totals_) {
    const double share = static_cast<double>(total) / static_cast<double>(rows_);
    if (total > 0) entropy_ -= share * std::log2(share);
  }
}

double TargetOutcomes::given_groups(std::span<const std::int32_t> groups) const {
  std::vector<std::pair<std::int32_t, std::int32_t>> pairs;
  pairs.reserve(rows_);
  for (std::size_t row = 0; row < codes_.size(); ++row) {
    if (codes_[row] >= 0) pairs.emplace_back(groups[row], codes_[row]);
  }
  std::ranges::sort(pairs);
  double bits = 0;
  std::size_t group_start = 0;
  std::size_t pair_start = 0;
  for (std::size_t end = 1; end <= rows_; ++end) {
    if (end < rows_ && pairs[end] == pairs[end - 1]) continue;
    bits -= terms_[end - std::exchange(pair_start, end)];
    if (end < rows_ && pairs[end].first == pairs[end - 1].first) continue;
    bits += terms_[end - std::exchange(group_start, end)];
  }
  return std::clamp(bits / static_cast<double>(rows_), 0.0, entropy_);
}

TargetOutcomes::Cut TargetOutcomes::best_cut(std::vector<Cell> cells) const {
  constexpr std::int32_t all_zeros = -1;
  std::vector<std::size_t> zeros = totals_;
  std::vector<std::size_t> missing(count());
  for (const Cell& cell : cells) {
    --zeros[static_cast<std::size_t>(cell.outcome)];
    if (std::isnan(cell.value)) ++missing[static_cast<std::size_t>(cell.outcome)];
  }
  if (cells.size() < rows_) cells.push_back({0, all_zeros});
  const bool has_missing =
      std::erase_if(cells, [](Cell cell) { return std::isnan(cell.value); }) > 0;
  std::ranges::sort(cells, {}, &Cell::value);

  Cut best = {entropy_, std::nullopt};
  const auto scan = [&](bool missing_left) {
    Sides sides(*this);
    if (missing_left) sides.move_left(missing);
    for (std::size_t index = 0; index < cells.size(); ++index) {
      const auto [value, outcome] = cells[index];
      if (outcome == all_zeros) {
        sides.move_left(zeros);
      } else {
        sides.move_left(static_cast<std::size_t>(outcome), 1);
      }
      if (index + 1 == cells.size()) {
        sides.offer(std::numeric_limits<double>::infinity(), best);
      } else if (const double next = cells[index + 1].value; next > value) {
        const double middle = std::midpoint(value, next);
        sides.offer(middle < next ? middle : value, best);
      }
    }
  };
  scan(false);
  if (has_missing) scan(true);
  return best;
}

}  // namespace hingewood::explaining
