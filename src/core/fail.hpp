#pragma once

#include <fmt/format.h>

#include <utility>

#include "hingewood/error.hpp"

namespace hingewood::inline core {

/// Throws a formatted error. Say what is wrong, where, and what to do about it.
template <class Kind = Error, class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  throw Kind(fmt::format(message, std::forward<Arguments>(arguments)...));
}

}  // namespace hingewood::inline core
