#pragma once

#include <cstdint>
#include <vector>

#include "svm/solver/active_set.hpp"

namespace hingewood::svm {

/// The active places that one round optimises together.
class WorkingSet {
 public:
  /// Keeps up to a third of `capacity`, the newest free variables, and fills the rest with the
  /// worst violators from both ends.
  void choose(const ActiveSet& active, const Slopes& slopes, std::size_t capacity);

  /// Takes the free variables, up to `most_free`, and some hundreds of the worst violators.
  void choose_all_free(const ActiveSet& active, const Slopes& slopes, std::size_t most_free);

  /// Follows `ActiveSet::shrink_to`.
  void shrink_to(RowList kept);

  /// Newest first.
  [[nodiscard]] RowList places() const { return places_; }

 private:
  void fill(const ActiveSet& active, const Slopes& slopes, RowList kept, std::size_t capacity);

  /// Adds up to `count` places that score above `floor`, the highest first.
  void add_highest(const simd::Scores& scores, double floor, std::size_t count);

  std::vector<std::size_t> places_;
  std::vector<std::uint8_t> taken_;
  std::vector<std::size_t> candidates_;
};

}  // namespace hingewood::svm
