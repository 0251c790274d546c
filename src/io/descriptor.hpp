#pragma once

#include <poll.h>

#include <cerrno>
#include <string>
#include <system_error>

#include "hingewood/context.hpp"

namespace hingewood::io {

/// The system's words for the last failed call.
inline std::string last_error() { return std::generic_category().message(errno); }

/// Waits for `POLLIN` or `POLLOUT` in short spells, so that a silent pipe can be cancelled.
inline void wait_until_ready(int descriptor, short event, const Context& context) {
  constexpr int milliseconds = 50;
  pollfd request = {.fd = descriptor, .events = event, .revents = 0};
  while (true) {
    const int ready = poll(&request, 1, milliseconds);
    context.throw_if_cancelled();
    if (ready > 0 || (ready < 0 && errno != EINTR)) return;
  }
}

}  // namespace hingewood::io
