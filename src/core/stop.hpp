#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "hingewood/context.hpp"
#include "hingewood/fit_report.hpp"

namespace hingewood::inline core {

/// Why a solver stopped.
enum class Stop : std::uint8_t {
  converged,
  step_limit,
  time_limit,
  /// The arithmetic has too few digits to get any nearer.
  precision,
};

/// Warns once, with the gap and the remedy, if any of a fit's problems did not converge.
/// `easing` is the change of a parameter that makes the problem easier.
void warn_if_unfinished(std::span<const Stop> stops, std::span<const FitReport> reports,
                        const Context& context, std::string_view easing = "lower C");

}  // namespace hingewood::inline core
