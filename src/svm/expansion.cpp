#include "svm/expansion.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "svm/row_coding.hpp"

namespace hingewood {

Expansion expand(const KernelSvm& svm) {
  const std::size_t class_count = svm.support_counts.size();
  const std::size_t vector_count = svm.support_vectors.rows();
  Expansion expansion = {.vectors = svm.support_vectors, .terms = {}};
  for (std::size_t landmark = 0; svm.has_landmarks && landmark < vector_count; ++landmark) {
    for (std::size_t function = 0; function < svm.intercepts.size(); ++function) {
      const double weight = svm.coefficients[(function * vector_count) + landmark];
      if (weight != 0) expansion.terms.push_back({landmark, function, weight});
    }
  }
  std::size_t vector = 0;
  for (std::size_t own = 0; own < class_count; ++own) {
    for (const std::size_t end = vector + svm.support_counts[own]; vector < end; ++vector) {
      for (std::size_t line = 0; line < std::max<std::size_t>(class_count - 1, 1); ++line) {
        const double weight = svm.coefficients[(line * vector_count) + vector];
        if (weight == 0) continue;
        const std::size_t first = std::min(own, line);
        const std::size_t second = line < own ? own : line + 1;
        const std::size_t earlier_pairs = first * ((2 * class_count) - first - 1) / 2;
        expansion.terms.push_back({vector, earlier_pairs + (second - first - 1), weight});
      }
    }
  }
  return expansion;
}

Matrix linear_weights(const KernelSvm& svm) {
  auto [vectors, terms] = expand(svm);
  std::ranges::stable_sort(terms, {}, &Expansion::Term::function);
  const RowCoding coding(svm.kernel, vectors, first_rows(vectors.rows()));
  std::vector<double> values;
  std::vector<std::int64_t> indices;
  std::vector<std::int64_t> starts = {0};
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
      values.push_back(normal[column]);
      indices.push_back(static_cast<std::int64_t>(coding.original_column(column)));
    }
    starts.push_back(std::ssize(values));
  }
  if (!vectors.is_sparse()) {
    return Matrix::dense(std::move(values), svm.intercepts.size(), vectors.columns());
  }
  return Matrix::sparse(std::move(values), std::move(indices), std::move(starts),
                        vectors.columns());
}

Expansion collapse(const KernelSvm& svm) {
  Expansion expansion = {.vectors = linear_weights(svm), .terms = {}};
  for (std::size_t function = 0; function < svm.intercepts.size(); ++function) {
    expansion.terms.push_back({function, function, 1});
  }
  return expansion;
}

}  // namespace hingewood
