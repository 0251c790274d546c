#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hingewood::svm {

struct ClassPair {
  std::size_t first;
  std::size_t second;
};

/// (0, 1), (0, 2), ..., (1, 2), ...: the order of a model's decision functions.
std::vector<ClassPair> class_pairs(std::size_t class_count);

/// Its place in `class_pairs`.
constexpr std::size_t place_of(ClassPair pair, std::size_t class_count) {
  return (pair.first * ((2 * class_count) - pair.first - 1) / 2) + (pair.second - pair.first - 1);
}

/// The class that one row's pairwise decision values vote for. A tie in votes goes to the first
/// class, or with `break_ties` to the one with the highest of `scores_from_pairs`.
std::int32_t voted_class(std::span<const double> pair_values, std::size_t class_count,
                         bool break_ties);

/// Writes a score for each of three or more classes: its votes, plus its summed decision values
/// squeezed into (-1/3, 1/3). This is scikit-learn's `decision_function_shape="ovr"`.
void scores_from_pairs(std::span<const double> pair_values, std::span<double> scores);

}  // namespace hingewood::svm
