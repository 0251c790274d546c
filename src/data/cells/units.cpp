#include "data/cells/units.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "data/near_names.hpp"

namespace hingewood::data {
namespace {

std::string stem_of(std::string_view unit) {
  if (unit.size() < 2) return std::string(unit);  // m is not M.
  std::string stem = folded(unit);
  if (stem == "st" || stem == "nd" || stem == "rd") return "th";
  if (stem.size() > 2 && stem.ends_with('s')) stem.pop_back();
  return stem;
}

}  // namespace

bool is_sign(std::string_view unit) { return unit == "%" || is_currency(unit); }

bool is_same_unit(std::string_view left, std::string_view right) {
  return left == right || stem_of(left) == stem_of(right);
}

std::string usual_unit(std::span<const CellReading> readings) {
  std::map<std::string_view, std::size_t> counts;
  std::size_t bare = 0;
  std::size_t with_unit = 0;
  for (const CellReading& reading : readings) {
    if (!reading.unit.empty()) {
      ++counts[reading.unit];
      ++with_unit;
    } else if (reading.value() != 0) {
      ++bare;
    }
  }
  if (counts.empty()) return "";
  const std::string_view unit =
      std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
  return std::string(is_sign(unit) || with_unit >= 3 * bare ? unit : "");
}

bool may_omit(std::string_view unit, double number) {
  constexpr auto multiples = std::to_array<std::string_view>(
      {"k", "m", "b", "mn", "bn", "mio", "cr", "thousand", "lakh", "crore", "million", "billion"});
  if (unit == "%") return std::abs(number) <= 1;
  return number == 0 || unit.empty() || std::ranges::count(multiples, stem_of(folded(unit))) == 0;
}

}  // namespace hingewood::data
