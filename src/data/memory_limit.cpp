#include "data/memory_limit.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

#include "core/fail.hpp"

namespace hingewood::data {
namespace {

using Path = std::filesystem::path;

constexpr double unlimited = std::numeric_limits<double>::infinity();
constexpr double kibibyte = 1024;

/// The number after the word `key` or, with no key, the first.
std::optional<double> number_in(const Path& path, std::string_view key = {}) {
  std::ifstream file(path);
  std::string word;
  while (word != key && file >> word) {
  }
  double number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

double machine_room(const Path& root) {
  const Path facts = root / "proc/meminfo";
  if (const auto available = number_in(facts, "MemAvailable:")) {
    return kibibyte * (*available + number_in(facts, "SwapFree:").value_or(0));
  }
  const double installed =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  return installed > 0 ? installed : unlimited;
}

/// The names that one version of control groups uses.
struct GroupFiles {
  std::string_view mount;
  std::string_view limit;
  std::string_view usage;
  std::string_view active_cache;
  std::string_view inactive_cache;
};

constexpr GroupFiles version_1 = {"sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                  "memory.usage_in_bytes", "total_active_file",
                                  "total_inactive_file"};
constexpr GroupFiles version_2 = {"sys/fs/cgroup", "memory.max", "memory.current", "active_file",
                                  "inactive_file"};

double group_room(const Path& folder, const GroupFiles& files) {
  constexpr double no_limit = 1e18;  // Version 1 writes a huge number for that.
  const auto limit = number_in(folder / files.limit);
  if (!limit || *limit > no_limit) return unlimited;
  // Cached files count as used, but give way.
  return *limit - number_in(folder / files.usage).value_or(0) +
         number_in(folder / "memory.stat", files.active_cache).value_or(0) +
         number_in(folder / "memory.stat", files.inactive_cache).value_or(0);
}

double container_room(const Path& root) {
  double room = unlimited;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_version_2 = line.starts_with("0::");
    const std::size_t slash = line.find('/');
    if (slash == std::string::npos || (!is_version_2 && line.find("memory") > slash)) continue;
    const GroupFiles& files = is_version_2 ? version_2 : version_1;
    // Every group above the process's own binds it too, and a container sees only the top one.
    Path folder = root / files.mount;
    room = std::min(room, group_room(folder, files));
    for (const Path& name : Path(line.substr(slash + 1))) {
      room = std::min(room, group_room(folder /= name, files));
    }
  }
  return room;
}

double process_room(const Path& root, decltype(RLIMIT_AS) resource, std::string_view usage) {
  rlimit limit = {};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return static_cast<double>(limit.rlim_cur) -
         (kibibyte * number_in(root / "proc/self/status", usage).value_or(0));
}

std::string spell_size(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.0f} MB", std::max(bytes, 0.0) / 1e6)
                     : fmt::format("{:.1f} GB", bytes / 1e9);
}

}  // namespace

MemoryRoom memory_room(const Path& root) {
  return std::ranges::min(
      {MemoryRoom{machine_room(root), "on this machine"},
       MemoryRoom{container_room(root), "under the container's limit (cgroup)"},
       MemoryRoom{process_room(root, RLIMIT_AS, "VmSize:"), "under ulimit -v"},
       MemoryRoom{process_room(root, RLIMIT_DATA, "VmData:"), "under ulimit -d"}},
      {}, &MemoryRoom::bytes);
}

void require_memory(double bytes, std::string_view what, std::string_view remedy) {
  if (bytes < 16e6) return;  // Asking takes longer than filling a small block.
  if (const MemoryRoom room = memory_room(); bytes > room.bytes) {
    fail("{} would take {}, and the memory available {} is {}; {}", what, spell_size(bytes),
         room.bound, spell_size(room.bytes), remedy);
  }
}

}  // namespace hingewood::data
