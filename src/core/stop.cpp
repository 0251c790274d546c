#include "core/stop.hpp"

#include <fmt/core.h>

#include <string>

namespace hingewood::inline core {
namespace {

std::string advice(Stop stop, std::string_view easing) {
  if (stop == Stop::time_limit) return "it ran out of time; raise time_limit";
  if (stop == Stop::step_limit)
    return fmt::format("it ran out of steps; raise max_iter, scale the columns or {}", easing);
  return fmt::format("precision ran out; scale the columns, {} or raise tol", easing);
}

}  // namespace

void warn_if_unfinished(std::span<const Stop> stops, std::span<const FitReport> reports,
                        const Context& context, std::string_view easing) {
  std::size_t count = 0;
  std::size_t worst = 0;
  for (std::size_t index = 0; index < stops.size(); ++index) {
    if (stops[index] == Stop::converged) continue;
    if (count++ == 0 || reports[index].duality_gap() > reports[worst].duality_gap()) worst = index;
  }
  if (count == 0) return;
  // The sum over all the functions may hide the gap of a few.
  const std::string part = stops.size() == 1
                               ? ""
                               : fmt::format(" overall, and up to {:.3g} in {} of its {} functions",
                                             reports[worst].duality_gap(), count, stops.size());
  context.warn(fmt::format("the fit did not converge, and its duality gap is {:.3g}{}: {}",
                           combine(reports).duality_gap(), part, advice(stops[worst], easing)),
               WarningKind::convergence);
}

}  // namespace hingewood::inline core
