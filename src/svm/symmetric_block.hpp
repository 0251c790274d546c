#pragma once

#include <algorithm>

#include "core/parallel.hpp"
#include "simd/kernel_tiles.hpp"
#include "svm/kernel_source.hpp"

namespace hingewood {

/// `kernel.block` of `rows` with themselves, in little more than half the time if values are
/// costly.
template <class Real>
void symmetric_block(const KernelSource<Real>& kernel, RowList rows, Real* out,
                     std::size_t stride) {
  // Each band of columns is computed from the diagonal down, and mirrored.
  constexpr std::size_t band = 4 * simd::row_alignment;
  parallel_blocks(rows.size(), band, [&](std::size_t begin, std::size_t end) {
    kernel.block(rows.subspan(begin), rows.subspan(begin, end - begin),
                 out + (begin * stride) + begin, stride);
    for (std::size_t first = end; first < rows.size(); first += band) {
      for (std::size_t column = begin; column < end; ++column) {
        for (std::size_t row = first; row < std::min(first + band, rows.size()); ++row)
          out[(column * stride) + row] = out[(row * stride) + column];
      }
    }
  });
}

}  // namespace hingewood
