#pragma once

#include <string_view>

namespace hingewood {

/// Throws if `bytes` is more than the machine has, before the system would kill the process.
void require_memory(double bytes, std::string_view what, std::string_view remedy);

}  // namespace hingewood
