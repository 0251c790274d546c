#include "data/memory_limit.hpp"

#include <unistd.h>

#include "core/fail.hpp"

namespace hingewood {

void require_memory(double bytes, std::string_view what, std::string_view remedy) {
  constexpr double gigabyte = 1e9;
  if (bytes < gigabyte / 10) return;  // Spares small calls the system call.
  const double installed =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (installed > 0 && bytes > installed) {
    fail("{} would take {:.1f} GB, and this machine has {:.1f} GB; {}", what, bytes / gigabyte,
         installed / gigabyte, remedy);
  }
}

}  // namespace hingewood
