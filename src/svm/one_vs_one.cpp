#include "svm/one_vs_one.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/order_statistics.hpp"

namespace hingewood::svm {
namespace {

/// Adds `of_first(value)` to the first class of each pair, and `of_second(value)` to the other.
void add_pairs(std::span<const double> pair_values, std::span<double> sums, auto of_first,
               auto of_second) {
  for (std::size_t first = 0; first < sums.size(); ++first) {
    const auto later = sums.subspan(first + 1);
    // Apart from the first class's running sum, the second loop takes whole vectors.
    double sum = sums[first];
    for (std::size_t pair = 0; pair < later.size(); ++pair) sum += of_first(pair_values[pair]);
    sums[first] = sum;
    for (std::size_t pair = 0; pair < later.size(); ++pair)
      later[pair] += of_second(pair_values[pair]);
    pair_values = pair_values.subspan(later.size());
  }
}

void count_votes(std::span<const double> pair_values, std::span<double> votes) {
  add_pairs(
      pair_values, votes, [](double value) { return static_cast<double>(value > 0); },
      [](double value) { return value <= 0 ? 1.0 : 0.0; });
}

}  // namespace

std::vector<ClassPair> class_pairs(std::size_t class_count) {
  std::vector<ClassPair> pairs;
  for (std::size_t first = 0; first < class_count; ++first) {
    for (std::size_t second = first + 1; second < class_count; ++second) {
      pairs.push_back({first, second});
    }
  }
  return pairs;
}

std::int32_t voted_class(std::span<const double> pair_values, std::size_t class_count,
                         bool break_ties) {
  if (class_count == 2) return pair_values[0] > 0 ? 1 : 0;
  std::vector<double> scores(class_count);
  (break_ties ? scores_from_pairs : count_votes)(pair_values, scores);
  return argmax<std::int32_t>(scores);
}

void scores_from_pairs(std::span<const double> pair_values, std::span<double> scores) {
  std::ranges::fill(scores, 0.0);
  add_pairs(pair_values, scores, std::identity(), std::negate());
  for (double& score : scores) score /= 3 * (std::abs(score) + 1);
  count_votes(pair_values, scores);
}

}  // namespace hingewood::svm
