#include "core/stop.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

namespace hingewood {
namespace {

std::string_view advice(Stop stop) {
  if (stop == Stop::time_limit) return "it ran out of time; raise time_limit";
  if (stop == Stop::step_limit)
    return "it ran out of steps; raise max_iter, scale the columns or lower C";
  return "precision ran out; scale the columns, lower C or raise tol";
}

}  // namespace

void warn_if_unfinished(std::span<const Stop> stops, std::span<const FitReport> reports,
                        const Context& context) {
  const auto first = std::ranges::find_if(stops, [](Stop stop) { return stop != Stop::converged; });
  if (first == stops.end()) return;
  context.warn(fmt::format("the fit did not converge, and its duality gap is {:.3g}: {}",
                           combine(reports).duality_gap(), advice(*first)),
               WarningKind::convergence);
}

}  // namespace hingewood
