#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "hingewood/context.hpp"

namespace hingewood::inline core {

/// "<what> is past the limit ...", with the limit's name and how to raise it.
std::string past_limit(std::string_view what, const Limits& limits, std::size_t Limits::* limit);

[[noreturn]] void fail_past_limit(std::string_view what, const Limits& limits,
                                  std::size_t Limits::* limit);

}  // namespace hingewood::inline core
