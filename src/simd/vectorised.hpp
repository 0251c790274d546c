#pragma once

/// For plain loops that the compiler vectorises by itself, and whose bits do not depend on how.
namespace hingewood::simd {

/// Whether Highway may use AVX2 here.
bool has_avx2();

#ifdef __x86_64__
template <class Loop>
[[gnu::target("avx2"), gnu::flatten]] auto run_with_avx2(const Loop& loop) {
  return loop();
}
#endif

/// Calls `loop`, compiled with all that it calls for the wider vectors if the CPU has them.
template <class Loop>
auto vectorised(const Loop& loop) {
#ifdef __x86_64__
  if (has_avx2()) return run_with_avx2(loop);
#endif
  return loop();
}

}  // namespace hingewood::simd
