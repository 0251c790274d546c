#include "data/cells/instants.hpp"

#include <cmath>
#include <numeric>

#include "data/spelling.hpp"

namespace hingewood::data {
namespace {

constexpr double day = 86'400'000;
constexpr double hour = 3'600'000;
constexpr double minute = 60'000;
constexpr double second = 1000;

double unit_of(Meaning meaning) { return meaning == Meaning::date ? day : hour; }

/// The value of a count of milliseconds, rounded in the same steps as the reader rounds its text.
double value_of(double milliseconds, Meaning meaning) {
  const double midnight = meaning == Meaning::date ? std::floor(milliseconds / day) * day : 0;
  const double minutes = std::floor((milliseconds - midnight) / minute);
  const double seconds = (60 * minutes) + ((milliseconds - midnight - (minutes * minute)) / second);
  return ((midnight / second) + seconds) / (unit_of(meaning) / second);
}

}  // namespace

Comparisons comparisons(double threshold, const Notation& notation) {
  const Meaning meaning = notation.meaning;
  Comparisons plain = {"<= " + spell(threshold), "> " + spell(threshold)};
  if (meaning == Meaning::number) return plain;
  double last = std::round(threshold * unit_of(meaning));
  if (value_of(last, meaning) > threshold) --last;
  const std::string until = notation.spell(value_of(last, meaning));
  const std::string from = notation.spell(value_of(last + 1, meaning));
  // A negative duration, for one, has no spelling but its number.
  if (parse_cell(until) || parse_cell(from)) return plain;
  if (from.size() < until.size()) return {"< " + from, ">= " + from};
  return {"<= " + until, "> " + until};
}

double roundest_instant(double low, double high, Meaning meaning) {
  const double middle = std::midpoint(low, high) * unit_of(meaning);
  for (const double step : {unit_of(meaning), minute, second, 1.0}) {
    for (const double steps : {std::floor(middle / step), std::ceil(middle / step)}) {
      const double value = value_of(steps * step, meaning);
      if (value >= low && value < high) return value;
    }
  }
  return low;
}

}  // namespace hingewood::data
