#include <cstddef>

#include "fuzz/checks.hpp"

// The build names the check of each target.
#ifndef HINGEWOOD_FUZZ_CHECK
#define HINGEWOOD_FUZZ_CHECK check_csv
#endif

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  hingewood::fuzz::HINGEWOOD_FUZZ_CHECK({data, size});
  return 0;
}
