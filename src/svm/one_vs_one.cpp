#include "svm/one_vs_one.hpp"

#include <algorithm>
#include <cmath>

#include "core/order_statistics.hpp"

namespace hingewood {

std::vector<ClassPair> class_pairs(std::size_t class_count) {
  std::vector<ClassPair> pairs;
  for (std::size_t first = 0; first < class_count; ++first) {
    for (std::size_t second = first + 1; second < class_count; ++second) {
      pairs.push_back({first, second});
    }
  }
  return pairs;
}

namespace {

/// Calls `visit(first class, second class, value)` for each pair.
template <class Visit>
void for_each_pair(std::span<const double> pair_values, std::size_t class_count, Visit visit) {
  auto value = pair_values.begin();
  for (std::size_t first = 0; first < class_count; ++first) {
    for (std::size_t second = first + 1; second < class_count; ++second) {
      visit(first, second, *value++);
    }
  }
}

template <class Count>
void count_votes(std::span<const double> pair_values, std::span<Count> votes) {
  for_each_pair(pair_values, votes.size(),
                [&](std::size_t first, std::size_t second, double value) {
                  votes[first] += static_cast<Count>(value > 0);
                  votes[second] += static_cast<Count>(value <= 0);
                });
}

}  // namespace

std::int32_t elect_class(std::span<const double> pair_values, std::size_t class_count,
                         bool break_ties) {
  if (class_count == 2) return pair_values[0] > 0 ? 1 : 0;
  if (break_ties) {
    std::vector<double> scores(class_count);
    scores_from_pairs(pair_values, scores);
    return place_of_highest<std::int32_t>(scores);
  }
  std::vector<std::size_t> votes(class_count);
  count_votes(pair_values, std::span(votes));
  return place_of_highest<std::int32_t>(votes);
}

void scores_from_pairs(std::span<const double> pair_values, std::span<double> scores) {
  std::ranges::fill(scores, 0.0);
  for_each_pair(pair_values, scores.size(),
                [&](std::size_t first, std::size_t second, double value) {
                  scores[first] += value;
                  scores[second] -= value;
                });
  for (double& score : scores) score /= 3 * (std::abs(score) + 1);
  count_votes(pair_values, scores);
}

}  // namespace hingewood
