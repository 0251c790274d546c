#include <algorithm>
#include <cmath>

#include "data/sparse_rows.hpp"
#include "svm/kernel/row_coding.hpp"
#include "svm/predict/expansion.hpp"

namespace hingewood {

Matrix linear_weights(const KernelSvm& svm) {
  auto [vectors, terms] = svm::expand(svm);
  std::ranges::stable_sort(terms, {}, &svm::Expansion::Term::function);
  const svm::RowCoding coding(svm.kernel, vectors, first_rows(vectors.rows()));
  data::SparseRows<> weights;
  std::vector<double> normal;
  // A LIBSVM file has no objective, and may hold any coefficients.
  const bool is_own_fit = svm.reports.empty() || !std::isnan(svm.reports.front().objective);
  auto term = terms.begin();
  for (std::size_t function = 0; function < svm.intercepts.size(); ++function) {
    normal.assign(coding.width(), 0);
    double sum = 0;
    double size = 0;
    for (; term != terms.end() && term->function == function; ++term) {
      sum += term->weight;
      size += std::abs(term->weight);
      coding.for_each_centred(vectors, term->vector, [&](std::size_t column, double cell) {
        normal[column] += term->weight * cell;
      });
    }
    // Only a one-class SVM has a sum. That of the others is rounding, which the centre would
    // magnify.
    if (is_own_fit && std::abs(sum) < size / 2) sum = 0;
    for (std::size_t column = 0; column < normal.size(); ++column) {
      normal[column] += sum * coding.centre()[column];
      if (vectors.is_sparse() && normal[column] == 0) continue;
      weights.add(coding.original_column(column), normal[column]);
    }
    weights.end_row();
  }
  return std::move(weights).finish(vectors.columns(), vectors.is_sparse());
}

}  // namespace hingewood
