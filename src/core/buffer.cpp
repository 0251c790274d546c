#include "core/buffer.hpp"

#include <sys/mman.h>
#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#endif

#include <new>

#include "core/parallel.hpp"

namespace hingewood::inline core {

void* allocate_aligned(std::size_t bytes) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const std::size_t alignment = bytes >= huge_page ? huge_page : cache_line;
  const std::size_t size = round_up(bytes, alignment);
  void* memory = std::aligned_alloc(alignment, size);
  if (memory == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  // Faulting in small pages takes longer than computing the kernel values that fill them.
  if (alignment == huge_page) madvise(memory, size, MADV_HUGEPAGE);
#endif
#ifdef ASAN_POISON_MEMORY_REGION
  // Or the rounding would hide from the sanitizer a vector that reaches past the end.
  ASAN_POISON_MEMORY_REGION(static_cast<char*>(memory) + bytes, size - bytes);
#endif
  return memory;
}

}  // namespace hingewood::inline core
