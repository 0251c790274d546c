#pragma once

#include <memory>
#include <vector>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "svm/kernel/packed_panel.hpp"

namespace hingewood::svm {

/// The kernel values of any rows against a fixed set of points.
template <class Real>
class Similarities {
 public:
  Similarities(const KernelFunction& kernel, const Matrix& points)
      : coding_(kernel, points, first_rows(points.rows())),
        points_(coding_, coding_.format(), points, first_rows(points.rows()), Context()),
        panels_(block_count(points.rows(), kernels_->panel_width())) {
    const auto all = first_rows(points.rows());
    const std::size_t width = kernels_->panel_width();
    for (std::size_t first = 0; first < all.size(); first += width) {
      panels_[first / width].pack(
          points_, RowList(all).subspan(first, std::min(width, all.size() - first)), *kernels_);
    }
  }

  [[nodiscard]] const CodedRows<Real>& points() const { return points_; }
  [[nodiscard]] std::size_t stride() const { return round_up(points_.size(), simd::row_alignment); }

  /// Writes each row's values `stride()` apart. A row that overflows floats is left to `wider`.
  void write(const Matrix& matrix, RowList rows, Real* out, const Context& context,
             const Similarities<double>* wider = nullptr) const {
    parallel_blocks(rows.size(), 8 * simd::term_chunk, [&](std::size_t begin, std::size_t end) {
      const CodedRows<Real> coded(coding_, coding_.format(), matrix,
                                  rows.subspan(begin, end - begin), context);
      const bool holds_points = points_.holds_all();
      const bool holds = holds_points && coded.holds_all();
      if (!holds && wider == nullptr)
        fail("the kernel overflows on a row; scale the columns, or lower gamma or degree");
      const auto picks = first_rows(end - begin);
      for (std::size_t panel = 0; panel < panels_.size(); ++panel) {
        kernels_->block(coded.view(), picks, panels_[panel].view(),
                        out + (begin * stride()) + (panel * kernels_->panel_width()), stride());
      }
      for (std::size_t place = begin; !holds && place < end; ++place) {
        if (holds_points && coded.holds(place - begin)) continue;
        wider->of(matrix, rows.subspan(place, 1), context)
            .for_each_stored(0, [&](std::size_t point, auto value) {
              out[(place * stride()) + point] = static_cast<Real>(value);
            });
      }
    });
  }

  /// Room for the values of so many rows, and the matrix that owns it.
  [[nodiscard]] std::pair<Real*, Matrix> allocate(std::size_t rows) const {
    const auto cells = std::make_shared<Buffer<Real>>(rows * stride());
    const auto row_stride = static_cast<std::ptrdiff_t>(stride());
    return {cells->data(),
            Matrix(DenseView<Real>{cells->data(), rows, points_.size(), row_stride}, cells)};
  }

  [[nodiscard]] Matrix of(const Matrix& matrix, RowList rows, const Context& context) const {
    const auto [cells, values] = allocate(rows.size());
    write(matrix, rows, cells, context);
    return values;
  }

 private:
  const simd::TileKernels<Real>* kernels_ = &simd::tile_kernels<Real>();
  RowCoding coding_;
  CodedRows<Real> points_;
  std::vector<PackedPanel<Real>> panels_;
};

}  // namespace hingewood::svm
