#pragma once

#include <deque>

#include "linear/summed/penalty.hpp"
#include "svm/approximate/similarities.hpp"

namespace hingewood::svm {

/// Turns a row into its kernel values k against the landmarks, or into U^-T k, where U'U is the
/// penalty.
class LandmarkFeatures {
 public:
  /// Without a `penalty` the values are not whitened.
  LandmarkFeatures(const KernelFunction& kernel, const Matrix& landmarks,
                   const linear::PenaltyMatrix* penalty, const Context& context);

  [[nodiscard]] std::size_t count() const { return similarities_.points().size(); }

  /// Writes `count()` values for each of the rows.
  template <class Real>
  void write(const Matrix& matrix, RowList rows, Real* out, const Context& context) const;

 private:
  Similarities<double> similarities_;
  std::deque<Similarities<double>> bands_;  ///< Of U^-T.
};

}  // namespace hingewood::svm
