#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace hingewood::inline core {

/// `to(column)[row] = from(row)[column]` for four rows and four columns of 32-bit cells. Every CPU
/// has vectors of this size, so the compiler's own serve.
template <class From, class To>
void transpose_square(std::size_t row, std::size_t column, const From& from, const To& to) {
  using Four = std::uint32_t __attribute__((vector_size(16)));
  std::array<Four, 4> lines = {};
  for (std::size_t line = 0; line < 4; ++line)
    std::memcpy(&lines[line], from(row + line) + column, sizeof(Four));
  for (int round = 0; round < 2; ++round) {
    lines = {__builtin_shufflevector(lines[0], lines[2], 0, 4, 1, 5),
             __builtin_shufflevector(lines[0], lines[2], 2, 6, 3, 7),
             __builtin_shufflevector(lines[1], lines[3], 0, 4, 1, 5),
             __builtin_shufflevector(lines[1], lines[3], 2, 6, 3, 7)};
  }
  for (std::size_t line = 0; line < 4; ++line)
    std::memcpy(to(column + line) + row, &lines[line], sizeof(Four));
}

/// `to(column)[row] = from(row)[column]`, where both return pointers to one type.
template <class From, class To>
void transpose(std::size_t rows, std::size_t columns, const From from, const To to) {
  // In tiles, so that the lines being read and written stay in the first cache.
  constexpr std::size_t tile = 16;
  const std::size_t squared_rows = sizeof(*from(0)) == 4 ? rows / 4 * 4 : 0;
  for (std::size_t first = 0; first < columns; first += tile) {
    const std::size_t last = std::min(first + tile, columns);
    const std::size_t squared_last = last / 4 * 4;
    for (std::size_t row = 0; row < squared_rows; row += 4) {
      for (std::size_t column = first; column < squared_last; column += 4)
        transpose_square(row, column, from, to);
    }
    for (std::size_t column = first; column < last; ++column) {
      auto* out = to(column);
      for (std::size_t row = column < squared_last ? squared_rows : 0; row < rows; ++row)
        out[row] = from(row)[column];
    }
  }
}

/// For `transpose`: lines that start at `cells` and lie `stride` apart.
template <class Value>
auto lines_at(Value* cells, std::size_t stride) {
  return [=](std::size_t line) { return cells + (line * stride); };
}

}  // namespace hingewood::inline core
