// The RBF tile's speed on one core, beside that core's peak. Prints a Markdown table.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <vector>

#include "core/random.hpp"
#include "hingewood/version.hpp"
#include "simd/targets.hpp"
#include "svm/kernel/computed_kernel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "../bench/kernel_tile.cpp"
#include <hwy/foreach_target.h>

#include "simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hingewood::simd::HWY_NAMESPACE {

/// Independent chains of fused multiply-adds, in registers. Returns their operations.
double multiply_and_add(float factor, float* sink) {
  constexpr Tag<float> tag;
  constexpr std::size_t chains = 12;
  constexpr std::size_t turns = 10'000'000;
  const auto step = hn::Set(tag, factor);
  Vector<float> sums[chains];
  HINGEWOOD_UNROLL
  for (std::size_t chain = 0; chain < chains; ++chain) sums[chain] = hn::Set(tag, chain * factor);
  for (std::size_t turn = 0; turn < turns; ++turn) {
    HINGEWOOD_UNROLL
    for (auto& sum : sums) sum = hn::MulAdd(step, step, sum);
  }
  HINGEWOOD_UNROLL
  for (const auto& sum : sums) *sink += hn::GetLane(sum);
  return 2.0 * turns * chains * lanes<float>;
}

}  // namespace hingewood::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hingewood::simd {

HWY_EXPORT(multiply_and_add);

namespace {

/// Of the best of several runs of `work`, which returns its operations.
template <class Work>
double gigaflops(const Work& work) {
  double best = 0;
  for (int run = 0; run < 15; ++run) {
    const auto start = std::chrono::steady_clock::now();
    const double operations = work();
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    best = std::max(best, operations / seconds.count() / 1e9);
  }
  return best;
}

/// The solver's update of the gradient. Only the products count as operations, not the
/// exponentials.
double tile_gigaflops(std::size_t columns) {
  constexpr std::size_t rows = 8192;
  constexpr std::size_t terms = 512;
  Random random(0);
  std::vector<float> cells(rows * columns);
  for (float& cell : cells) cell = static_cast<float>(random.fraction());
  const Matrix matrix = Matrix::dense(std::move(cells), rows, columns);
  const auto all = first_rows(rows);
  const Context context;
  const svm::RowCoding coding({.gamma = 1.0 / static_cast<double>(columns)}, matrix, all);
  const svm::ComputedKernel<float> kernel(coding, RowFormat::dense, matrix, all, context);
  const std::vector<double> weights(terms, 1);
  std::vector<double> sums(rows);
  return gigaflops([&] {
    kernel.add_sums(all, RowList(all).first(terms), weights, sums.data());
    return 2.0 * rows * terms * static_cast<double>(columns);
  });
}

void print_table() {
  float sink = 0;
  const double peak =
      gigaflops([&] { return HWY_DYNAMIC_DISPATCH(multiply_and_add)(0.5F, &sink); });
  fmt::print("| Work, on one core with {} | GFLOP/s | Of the peak |\n| --- | --- | --- |\n",
             simd_target());
  fmt::print("| Multiply-adds in registers | {:.0f} | |\n", peak);
  for (const std::size_t columns : {16, 128, 784}) {
    const double speed = tile_gigaflops(columns);
    fmt::print("| The RBF tile, {} columns | {:.0f} | {:.0f}% |\n", columns, speed,
               100 * speed / peak);
  }
}

}  // namespace
}  // namespace hingewood::simd

// NOLINTNEXTLINE(bugprone-exception-escape)
int main() { hingewood::simd::print_table(); }
#endif
