#include "simd/leads.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "core/random.hpp"
#include "support/every_target.hpp"

namespace hingewood::simd {
namespace {

class Leads : public EveryTarget {};
HINGEWOOD_TEST_ON_EVERY_TARGET(Leads);

TEST_P(Leads, MatchAPlainLoop) {
  constexpr std::size_t words = 3 * lead_words;
  constexpr std::size_t size = 2 * words;
  Random random(0);
  std::vector<std::uint64_t> cells(3 * size);
  std::ranges::generate(cells, [&] { return random.next(); });
  std::vector<std::int64_t> expected(2 * size);
  std::vector<std::int64_t> tops(4);
  std::int64_t lead = 0;
  for (std::size_t word = 0; word < size; ++word) {
    if (word % words == 0) lead = 0;
    const int gained = std::popcount(cells[word] & cells[size + word]);
    const int lost = std::popcount(cells[word] & cells[(2 * size) + word]);
    expected[word] = lead + gained;
    expected[size + word] = lost - lead;
    lead += gained - lost;
    for (const std::size_t side : {0, 1}) {
      std::int64_t& top = tops[(word / words * 2) + side];
      top = std::max(top, expected[(side * size) + word]);
    }
  }
  std::vector<std::int64_t> found(2 * size);
  std::vector<std::int64_t> highest(4);
  bound_leads({std::span(cells).first(size), &cells[size], &cells[2 * size], words}, found.data(),
              &found[size], highest.data());
  EXPECT_EQ(found, expected);
  EXPECT_EQ(highest, tops);
}

}  // namespace
}  // namespace hingewood::simd
