#include "svm/solver/working_set.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace hingewood::svm {
namespace {

/// A score that a little more than `count` places exceed, estimated from a sample.
double sampled_threshold(const simd::Scores& scores, double floor, std::size_t count) {
  constexpr std::size_t rank = 24;
  const std::size_t stride = 3 * count / (2 * rank);
  if (stride < 2) return floor;
  std::vector<double> sample;
  for (std::size_t place = 0; place < scores.size(); place += stride) {
    if (scores[place] > floor) sample.push_back(scores[place]);
  }
  if (sample.size() <= rank) return floor;
  std::ranges::nth_element(sample, sample.begin() + rank, std::greater());
  return std::nextafter(sample[rank], floor);
}

std::vector<std::size_t> first_free(const ActiveSet& active, RowList places, std::size_t most) {
  std::vector<std::size_t> free;
  for (const std::size_t place : places) {
    if (free.size() < most && active.variable(place).is_free(active.epsilon()))
      free.push_back(place);
  }
  return free;
}

}  // namespace

void WorkingSet::choose(const ActiveSet& active, const Slopes& slopes, std::size_t capacity) {
  fill(active, slopes, first_free(active, places_, capacity / 3), capacity);
}

void WorkingSet::choose_all_free(const ActiveSet& active, const Slopes& slopes,
                                 std::size_t most_free) {
  const auto free = first_free(active, first_rows(active.size()), most_free);
  fill(active, slopes, free, free.size() + std::clamp<std::size_t>(free.size(), 256, 512));
}

void WorkingSet::fill(const ActiveSet& active, const Slopes& slopes, RowList kept,
                      std::size_t capacity) {
  if (active.size() <= capacity) {
    places_ = first_rows(active.size());
    return;
  }
  taken_.assign(active.size(), 0);
  for (const std::size_t place : kept) taken_[place] = 1;
  places_.clear();
  const std::size_t ends = 2 * active.group_count();
  for (std::size_t end = 0; end < ends; ++end) {
    const std::size_t group = end / 2;
    const std::size_t share = (capacity - kept.size() - places_.size()) / (ends - end);
    if (end % 2 == 0) {
      add_highest(active.rise_scores(group), slopes.bottom[group], share);
    } else {
      add_highest(active.fall_scores(group), -slopes.top[group], share);
    }
  }
  places_.insert(places_.end(), kept.begin(), kept.end());
}

void WorkingSet::add_highest(const simd::Scores& scores, double floor, std::size_t count) {
  candidates_.resize(scores.size());
  const double threshold = sampled_threshold(scores, floor, count);
  const std::size_t found = simd::places_above(scores, threshold, candidates_.data());
  struct Ranked {
    double score;
    std::uint32_t tie_breaker;
    std::size_t place;
  };
  std::vector<Ranked> ranked;
  ranked.reserve(found);
  for (const std::size_t place : std::span(candidates_).first(found)) {
    // At the start all scores tie, and the first rows of a file are seldom a fair sample.
    const auto tie_breaker = static_cast<std::uint32_t>(place * 0x9E3779B9U);
    if (taken_[place] == 0) ranked.push_back({scores[place], tie_breaker, place});
  }
  if (ranked.size() > count) {
    const auto last = ranked.begin() + static_cast<std::ptrdiff_t>(count);
    std::ranges::nth_element(ranked, last, [](const Ranked& left, const Ranked& right) {
      return left.score != right.score ? left.score > right.score
                                       : left.tie_breaker < right.tie_breaker;
    });
    ranked.resize(count);
  }
  for (const Ranked& chosen : ranked) {
    places_.push_back(chosen.place);
    taken_[chosen.place] = 1;
  }
}

void WorkingSet::shrink_to(RowList kept) {
  std::vector<std::size_t> renumbered;
  for (const std::size_t place : places_) {
    const auto found = std::ranges::lower_bound(kept, place);
    if (found != kept.end() && *found == place) renumbered.push_back(found - kept.begin());
  }
  places_ = std::move(renumbered);
}

}  // namespace hingewood::svm
