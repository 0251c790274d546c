#pragma once

#include <span>

#include "hingewood/fit_report.hpp"

namespace hingewood::svm {

/// For a function with no rows on one side, whose value is a constant of size 1 or more.
inline constexpr Sigmoid one_sided_sigmoid = {.slope = 1000, .offset = 0};

struct ScoredRow {
  double value;
  double weight;
  bool positive;
};

/// How many rows stand behind each side. The fewer, the further the probabilities stay from 0
/// and 1.
struct SideCounts {
  double positives;
  double negatives;
};

/// Platt's sigmoid of greatest likelihood, among those that rise. With fewer than five rows on
/// either side, which cannot place a threshold better than the SVM did, the offset is zero.
/// Both sides have weight.
Sigmoid fit_sigmoid(std::span<const ScoredRow> rows, SideCounts counts);

/// The class probabilities that agree best with those of the pairs: the second method of Wu, Lin
/// and Weng. `values` are in the layout of `KernelSvm`. A class that is sure to lose a pair gets 0.
void couple_pairs(std::span<const double> values, std::span<const Sigmoid> calibration,
                  std::span<double> probabilities);

/// The probability of each class against the rest, divided by their sum.
void normalize_against_rest(std::span<const double> values, std::span<const Sigmoid> calibration,
                            std::span<double> probabilities);

}  // namespace hingewood::svm
