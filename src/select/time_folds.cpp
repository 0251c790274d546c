#include "select/time_folds.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "core/row_list.hpp"
#include "data/schema.hpp"
#include "select/fold_scores.hpp"
#include "text/messages.hpp"

namespace hingewood::select {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

/// For each rising share, the time before which about that share of the rows lie. They differ, and
/// each has rows before it.
std::vector<double> cut_times(const Examples& examples, std::span<const double> times,
                              std::span<const double> shares) {
  std::vector<double> sorted;
  for (const std::size_t row : rows_with_weight(examples)) sorted.push_back(times[row]);
  std::ranges::sort(sorted);
  std::vector<double> earlier;  // The count of the rows before each distinct time but the first.
  for (std::size_t place = 1; place < sorted.size(); ++place) {
    if (sorted[place] > sorted[place - 1]) earlier.push_back(static_cast<double>(place));
  }
  if (earlier.size() < shares.size()) {
    fail("{} has {} to learn from, too few for {} periods; give more times, or fewer folds",
         examples.features.title(), text::counted(earlier.size() + 1, "distinct time"),
         shares.size() + 1);
  }
  std::vector<double> cuts;
  auto first = earlier.begin();
  for (const double share : shares) {
    const double wanted = share * static_cast<double>(sorted.size());
    const auto last = earlier.end() - (std::ssize(shares) - std::ssize(cuts) - 1);
    first = std::ranges::min_element(first, last, {},
                                     [&](double count) { return std::abs(count - wanted); });
    cuts.push_back(sorted[static_cast<std::size_t>(*first++)]);
  }
  return cuts;
}

/// Rows without weight are never scored.
Split split_at(const Examples& examples, std::span<const double> times, double begin, double end) {
  Split split;
  for (std::size_t row = 0; row < times.size(); ++row) {
    if (times[row] < begin || (!examples.weights.empty() && examples.weights[row] == 0)) {
      split.training.push_back(row);
    } else if (times[row] < end) {
      split.held_out.push_back(row);
    }
  }
  return split;
}

}  // namespace

std::vector<Split> folds_in_time(const Examples& examples, const FoldOptions& options) {
  // No more than can be refused for want of times.
  std::vector<double> shares(std::min(options.count, options.times.size()));
  for (std::size_t fold = 0; fold < shares.size(); ++fold)
    shares[fold] = static_cast<double>(fold + 1) / static_cast<double>(shares.size() + 1);
  std::vector<double> cuts = cut_times(examples, options.times, shares);
  cuts.push_back(never);
  std::vector<Split> folds(options.count);
  for (std::size_t fold = 0; fold < folds.size(); ++fold)
    folds[fold] = split_at(examples, options.times, cuts[fold], cuts[fold + 1]);
  return folds;
}

Split hold_out_latest(const Examples& examples, double fraction, const FoldOptions& options) {
  const double share = 1 - fraction;
  return split_at(examples, options.times, cut_times(examples, options.times, {&share, 1}).front(),
                  never);
}

}  // namespace hingewood::select

namespace hingewood {

std::vector<double> times_of(const Table& table, std::string_view column) {
  const Column times = data::as_numeric(table.column(column), table);
  const std::span<const double> numbers = times.numbers();
  const auto missing =
      std::ranges::find_if(numbers, [](double time) { return !std::isfinite(time); });
  if (missing != numbers.end()) {
    fail("{}: the time column {} has no value; fill it in, or remove the row",
         table.place(static_cast<std::size_t>(missing - numbers.begin())), text::quote(column));
  }
  return {numbers.begin(), numbers.end()};
}

}  // namespace hingewood
