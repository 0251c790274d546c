#pragma once

#include <cstdint>
#include <vector>

#include "core/buffer.hpp"
#include "hingewood/context.hpp"
#include "simd/kernel_tiles.hpp"
#include "svm/kernel/row_coding.hpp"

namespace hingewood::svm {

/// Rows that are centred, scaled and stored for the kernel tiles.
template <class Real>
class CodedRows {
 public:
  /// Row i is `rows[i]` of the matrix. Only float has the lattice format. Dense doubles that are
  /// far from their centre get the format `distances`.
  CodedRows(const RowCoding& coding, simd::RowFormat format, const Matrix& matrix, RowList rows,
            const Context& context);

  [[nodiscard]] const simd::Rows<Real>& view() const { return view_; }
  [[nodiscard]] std::size_t size() const { return norms_.size(); }
  [[nodiscard]] std::size_t width() const { return width_; }

  /// The squared length of the centred and scaled row, which sets its rounding error.
  [[nodiscard]] double norm(std::size_t row) const { return norms_[row]; }
  [[nodiscard]] double largest_norm() const { return largest_norm_; }

  /// False for a row that is off the lattice, or whose kernel values could overflow.
  [[nodiscard]] bool holds(std::size_t row) const { return norms_[row] <= norm_limit_; }
  [[nodiscard]] bool holds_all() const { return largest_norm_ <= norm_limit_; }

 private:
  struct Source;

  void code_dense(const Source& source, std::size_t begin, std::size_t end);
  void code_lattice(const Source& source, std::size_t begin, std::size_t end);
  std::vector<simd::Entry<Real>> code_sparse(const Source& source, std::size_t begin,
                                             std::size_t end);
  void set_norm(const Source& source, std::size_t row, double kept, double dropped);

  std::size_t width_;
  double norm_limit_;
  double largest_norm_ = 0;
  std::vector<double> norms_;
  Buffer<Real> values_;
  Buffer<simd::StepPair> steps_;
  Buffer<simd::Entry<Real>> entries_;
  Buffer<std::size_t> starts_;
  Buffer<Real> offsets_;
  Buffer<std::int32_t> step_norms_;
  simd::Rows<Real> view_;
};

}  // namespace hingewood::svm
