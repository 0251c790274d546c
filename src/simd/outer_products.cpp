#include "simd/outer_products.hpp"

#include <algorithm>

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/outer_products.cpp"
#include <hwy/foreach_target.h>

#include "simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hingewood::simd::HWY_NAMESPACE {
namespace {

constexpr Tag<double> tag;
constexpr std::size_t width = lanes<double>;

template <std::size_t Vectors>
HWY_INLINE void add_tile(const OuterProducts& products, double scale, std::size_t row,
                         std::size_t column, double* square) {
  Vector<double> sums[square_row_step][Vectors];
  HINGEWOOD_UNROLL
  for (std::size_t cell = 0; cell < square_row_step * Vectors; ++cell) {
    sums[cell / Vectors][cell % Vectors] = hn::Zero(tag);
  }
  const std::size_t side = products.side;
  const double* left = products.left + row;
  const double* right = products.right + column;
  for (std::size_t pair = 0; pair < products.depth; ++pair, left += side, right += side) {
    Vector<double> parts[Vectors];
    HINGEWOOD_UNROLL
    for (std::size_t part = 0; part < Vectors; ++part) {
      parts[part] = hn::LoadU(tag, right + (part * width));
    }
    HINGEWOOD_UNROLL
    for (std::size_t line = 0; line < square_row_step; ++line) {
      const auto factor = hn::Set(tag, left[line]);
      HINGEWOOD_UNROLL
      for (std::size_t part = 0; part < Vectors; ++part) {
        sums[line][part] = hn::MulAdd(factor, parts[part], sums[line][part]);
      }
    }
  }
  HINGEWOOD_UNROLL
  for (std::size_t cell = 0; cell < square_row_step * Vectors; ++cell) {
    double* out = square + ((row + (cell / Vectors)) * side) + column + ((cell % Vectors) * width);
    const auto sum = sums[cell / Vectors][cell % Vectors];
    hn::StoreU(hn::MulAdd(sum, hn::Set(tag, scale), hn::LoadU(tag, out)), tag, out);
  }
}

template <std::size_t Vectors>
HWY_NOINLINE void add_strip(const OuterProducts products, double scale, std::size_t begin,
                            std::size_t end, std::size_t column, double* square) {
  end = std::min(end, column + (Vectors * width));
  for (std::size_t row = begin; row < end; row += square_row_step) {
    add_tile<Vectors>(products, scale, row, column, square);
  }
}

void add_all(const OuterProducts& products, double scale, std::size_t begin, std::size_t end,
             double* square) {
  // So many pairs at a time that a strip of them stays in the first cache.
  constexpr std::size_t chunk = 64;
  const std::size_t side = products.side;
  for (std::size_t first = 0; first < products.depth; first += chunk) {
    const OuterProducts some = {products.left + (first * side), products.right + (first * side),
                                std::min(chunk, products.depth - first), side};
    std::size_t column = begin / width * width;
    for (; column + (3 * width) <= side; column += 3 * width) {
      add_strip<3>(some, scale, begin, end, column, square);
    }
    for (; column < side; column += width) add_strip<1>(some, scale, begin, end, column, square);
  }
}

}  // namespace
}  // namespace hingewood::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hingewood::simd {

HWY_EXPORT(add_all);

void add_outer_products(const OuterProducts& products, double scale, std::size_t begin,
                        std::size_t end, double* square) {
  HWY_DYNAMIC_DISPATCH(add_all)(products, scale, begin, end, square);
}

}  // namespace hingewood::simd
#endif
