#pragma once

#include <filesystem>
#include <string_view>

namespace hingewood::data {

struct MemoryRoom {
  double bytes;
  std::string_view bound;  ///< What sets it, for a message.
};

/// What this process can still take: the least that the machine, its control groups and its own
/// resource limits leave. `root` holds the folders proc and sys.
MemoryRoom memory_room(const std::filesystem::path& root = "/");

/// Throws if `bytes` more do not fit, before the system would kill the process.
void require_memory(double bytes, std::string_view what, std::string_view remedy);

}  // namespace hingewood::data
