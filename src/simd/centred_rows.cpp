#include "simd/centred_rows.hpp"

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/centred_rows.cpp"
#include <hwy/foreach_target.h>

#include "simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hingewood::simd::HWY_NAMESPACE {
namespace {

constexpr Tag<double> tag;
constexpr std::size_t width = lanes<double>;

template <class Value>
HWY_INLINE Vector<double> load_centred(const Value* cells, const double* centre) {
  return hn::Sub(load_as_doubles(cells), hn::LoadU(tag, centre));
}

template <class Value>
void dot_typed(const Value* values, const CentredRows rows, std::span<const std::size_t> places,
               const double* weights, double* HWY_RESTRICT out) {
  const std::size_t columns = rows.centre.size();
  const double* centre = rows.centre.data();
  for (const std::size_t place : places) {
    const Value* cells = values + (static_cast<std::ptrdiff_t>(rows.numbers[place]) * rows.stride);
    Vector<double> sums[4] = {hn::Zero(tag), hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
    std::size_t column = 0;
    while (column + (4 * width) <= columns) {
      HINGEWOOD_UNROLL
      for (auto& sum : sums) {
        sum = hn::MulAdd(load_centred(cells + column, centre + column),
                         hn::LoadU(tag, weights + column), sum);
        column += width;
      }
    }
    auto sum = hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]));
    for (; column + width <= columns; column += width) {
      sum = hn::MulAdd(load_centred(cells + column, centre + column),
                       hn::LoadU(tag, weights + column), sum);
    }
    double rest = 0;
    for (; column < columns; ++column) rest += (cells[column] - centre[column]) * weights[column];
    *out++ = lane_sum<double>(sum) + rest;
  }
}

template <class Value>
void add_typed(const Value* values, const CentredRows rows, std::span<const std::size_t> places,
               const double* scales, double* HWY_RESTRICT sums) {
  const std::size_t columns = rows.centre.size();
  const double* centre = rows.centre.data();
  for (const std::size_t place : places) {
    const Value* cells = values + (static_cast<std::ptrdiff_t>(rows.numbers[place]) * rows.stride);
    const double scale = *scales++;
    std::size_t column = 0;
    for (; column + width <= columns; column += width) {
      hn::StoreU(hn::MulAdd(load_centred(cells + column, centre + column), hn::Set(tag, scale),
                            hn::LoadU(tag, sums + column)),
                 tag, sums + column);
    }
    for (; column < columns; ++column) sums[column] += (cells[column] - centre[column]) * scale;
  }
}

void dot_any(const CentredRows& rows, std::span<const std::size_t> places, const double* weights,
             double* out) {
  std::visit([&](auto* values) { dot_typed(values, rows, places, weights, out); }, rows.values);
}

void add_any(const CentredRows& rows, std::span<const std::size_t> places, const double* scales,
             double* sums) {
  std::visit([&](auto* values) { add_typed(values, rows, places, scales, sums); }, rows.values);
}

}  // namespace
}  // namespace hingewood::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hingewood::simd {

HWY_EXPORT(dot_any);
HWY_EXPORT(add_any);

void dot_rows(const CentredRows& rows, std::span<const std::size_t> places, const double* weights,
              double* out) {
  HWY_DYNAMIC_DISPATCH(dot_any)(rows, places, weights, out);
}

void add_rows(const CentredRows& rows, std::span<const std::size_t> places, const double* scales,
              double* sums) {
  HWY_DYNAMIC_DISPATCH(add_any)(rows, places, scales, sums);
}

}  // namespace hingewood::simd
#endif
