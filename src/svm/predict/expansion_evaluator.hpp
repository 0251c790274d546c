#pragma once

#include <span>
#include <vector>

#include "hingewood/context.hpp"
#include "svm/kernel/coded_rows.hpp"
#include "svm/predict/expansion.hpp"

namespace hingewood::svm {

/// Evaluates an expansion in one format and precision, each vector once for all its functions.
template <class Real>
class ExpansionEvaluator {
 public:
  /// `coding` must outlive this.
  ExpansionEvaluator(const Expansion& expansion, const RowCoding& coding, simd::RowFormat format);

  /// For each of `rows` that the format holds, sets `out[row * functions + function]` to the sum
  /// of the function's terms and its intercept. Returns the other rows.
  [[nodiscard]] std::vector<std::size_t> evaluate(const Matrix& matrix, RowList rows,
                                                  std::span<const double> intercepts,
                                                  std::span<double> out,
                                                  const Context& context) const;

 private:
  const RowCoding* coding_;
  simd::RowFormat format_;
  const simd::TileKernels<Real>* kernels_;
  CodedRows<Real> vectors_;
  std::vector<std::size_t> chunk_runs_;
  std::vector<simd::TermRun> runs_;
  std::vector<simd::Entry<Real>> terms_;
  double scale_ = 1;
};

}  // namespace hingewood::svm
