#pragma once

#include <cstddef>
#include <span>

/// Searches over `score[i] = sign * (values[i] + offsets[i])`, where the sign is 1 or -1.
namespace hingewood::simd {

struct Scores {
  std::span<const double> values;
  const double* offsets;
  double sign;

  double operator[](std::size_t place) const { return sign * (values[place] + offsets[place]); }
  [[nodiscard]] std::size_t size() const { return values.size(); }
};

/// Minus infinity if there are no scores.
double highest_score(const Scores& scores);

/// Writes the places whose score exceeds `threshold`, in order, and returns their number.
/// `places` has room for all.
std::size_t places_above(const Scores& scores, double threshold, std::size_t* places);

}  // namespace hingewood::simd
