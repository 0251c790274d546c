#pragma once

#include <cstddef>
#include <string_view>

#include "hingewood/context.hpp"

namespace hingewood {

/// Throws "<what> is past the limit ...", with the limit's name and how to raise it.
[[noreturn]] void fail_past_limit(std::string_view what, const Limits& limits,
                                  std::size_t Limits::* limit);

}  // namespace hingewood
