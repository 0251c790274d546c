#include "simd/scans.hpp"

#include <limits>

#include "support/every_target.hpp"
#include "support/plain_svm.hpp"

namespace hingewood::simd {
namespace {

class Scans : public EveryTarget {};
HINGEWOOD_TEST_ON_EVERY_TARGET(Scans);

TEST_P(Scans, MatchAPlainLoop) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  for (const std::size_t size : {0, 1, 15, 64, 203}) {
    for (const double sign : {1.0, -1.0}) {
      Points lists = random_points(2, size, Cells::normal, 5);
      double highest = -infinity;
      std::vector<std::size_t> above;
      for (std::size_t place = 0; place < size; ++place) {
        if (place % 3 == 1) lists[1][place] = -sign * infinity;
        const double score = sign * (lists[0][place] + lists[1][place]);
        highest = std::max(highest, score);
        if (score > 0.5) above.push_back(place);
      }
      const Scores scores = {lists[0], lists[1].data(), sign};
      std::vector<std::size_t> places(size);
      places.resize(places_above(scores, 0.5, places.data()));
      EXPECT_EQ(places, above);
      EXPECT_EQ(highest_score(scores), highest);
    }
  }
}

}  // namespace
}  // namespace hingewood::simd
