#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>

/// Dense rows that are read in place, widened to double and shifted by a centre on the way.
namespace hingewood::simd {

struct CentredRows {
  std::variant<const float*, const double*, const std::uint8_t*> values;
  std::ptrdiff_t stride;       ///< Between rows. The cells of a row are adjacent.
  const std::size_t* numbers;  ///< The row that each place stands for.
  std::span<const double> centre;
};

/// `out[k] = row(places[k]) . weights`.
void dot_rows(const CentredRows& rows, std::span<const std::size_t> places, const double* weights,
              double* out);

/// `sums += scales[k] * row(places[k])` for each k.
void add_rows(const CentredRows& rows, std::span<const std::size_t> places, const double* scales,
              double* sums);

}  // namespace hingewood::simd
