#include <algorithm>
#include <functional>

#include "model/file/sections.hpp"

namespace hingewood::model {

void write_preparation(ByteWriter& out, const data::Preparation& steps) {
  out.section("PREP", [&] {
    for (const auto* step : {&steps.fills, &steps.centers, &steps.divisors})
      out.array<double>(*step);
  });
  if (steps.ranks.empty()) return;
  out.section("RANK", [&] {
    for (const data::RankMap& map : steps.ranks) {
      out.array<double>(map.values);
      out.array<double>(map.scores);
    }
  });
}

data::Preparation read_preparation(ByteReader& in, std::size_t width) {
  data::Preparation steps;
  in.section("PREP", [&](ByteReader& part) {
    for (auto* step : {&steps.fills, &steps.centers, &steps.divisors}) {
      *step = part.finite_array();
      part.require(step->empty() || step->size() == width, "the scaling has the wrong width");
    }
  });
  in.require(std::ranges::all_of(steps.divisors, [](double value) { return value > 0; }),
             "a divisor is not positive");
  if (!in.is_at("RANK")) return steps;
  in.require(!steps.centers.empty(), "ranks lack their scaling");
  const auto rises = [](const std::vector<double>& knots) {
    return !knots.empty() &&
           std::ranges::adjacent_find(knots, std::greater_equal(),
                                      [](double knot) { return knot / 2; }) == knots.end();
  };
  in.section("RANK", [&](ByteReader& part) {
    while (steps.ranks.size() < width) {
      const data::RankMap& map =
          steps.ranks.emplace_back(data::RankMap{part.finite_array(), part.finite_array()});
      part.require(map.values.size() == map.scores.size() && rises(map.values) && rises(map.scores),
                   "the ranks are out of order");
    }
  });
  return steps;
}

}  // namespace hingewood::model
