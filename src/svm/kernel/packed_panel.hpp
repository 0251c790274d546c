#pragma once

#include <cstdint>

#include "core/buffer.hpp"
#include "simd/kernel_tiles.hpp"
#include "svm/kernel/coded_rows.hpp"

namespace hingewood::svm {

/// A few rows, transposed so that each has a lane of its own.
template <class Real>
class PackedPanel {
 public:
  /// There are at most `kernels.panel_width()` picks. Packing again reuses the memory.
  void pack(const CodedRows<Real>& rows, RowList picks, const simd::TileKernels<Real>& kernels);

  [[nodiscard]] const simd::Panel<Real>& view() const { return view_; }

 private:
  void scatter(const CodedRows<Real>& rows, RowList picks, std::size_t width);

  Buffer<Real> values_;
  Buffer<simd::StepPair> steps_;
  Buffer<std::uint32_t> slots_;
  Buffer<Real> offsets_;
  Buffer<std::int32_t> norms_;
  simd::Panel<Real> view_;
};

}  // namespace hingewood::svm
