#include "hingewood/context.hpp"

#include <oneapi/tbb/info.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <string_view>

#include "core/parse_number.hpp"

namespace hingewood {
namespace {

constexpr int unlimited = std::numeric_limits<int>::max();

int container_quota() {
  double quota = 0;
  double period = 0;
  if (std::ifstream version_2("/sys/fs/cgroup/cpu.max"); version_2) {
    version_2 >> quota >> period;
  } else {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? static_cast<int>(std::ceil(quota / period)) : unlimited;
}

int environment_limit() {
  const char* setting = std::getenv("OMP_NUM_THREADS");
  if (setting == nullptr) return unlimited;
  const std::string_view levels = setting;
  const auto count = parse_number<int>(levels.substr(0, levels.find(',')));
  return count && *count > 0 ? *count : unlimited;
}

}  // namespace

int default_thread_count() {
  static const int quota = container_quota();
  return std::min({tbb::info::default_concurrency(), quota, environment_limit()});
}

}  // namespace hingewood
